/* Under `mpi-diag run` no root mounts a new host id, so the probe returns it from gethostid. */
#pragma once

#include "agent/agent.h"

/* 0 where the node's own is to stay. */
uint32_t hostid_to_give(const struct agent *agent, bool spans_nodes);
/* Adds what was found and changed. Returns the id for comparing the nodes, or NULL. */
const char *hostid_add_to_plan(const struct agent *agent, struct plan *plan, bool spans_nodes);
