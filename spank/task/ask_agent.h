/*
 * The first task starts the agent and asks it for the node's decision. Root cannot, as only a task
 * has the final environment, limits and namespaces.
 */
#pragma once

#include "spank/shared_page.h"

#include <slurm/spank.h>

enum {
    MOUNTS_LIMIT_MS = 1000,
    ASKING_LIMIT_MS = MOUNTS_LIMIT_MS + AGENT_LIMIT_MS + 3 * PMIX_LIMIT_MS
};

/* Leaves the decision in the shared page. False if the agent gave none. */
bool ask_agent(spank_t spank, struct shared_page *shared);
