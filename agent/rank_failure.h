/* Finds where a rank crashed or called MPI_Abort, while it waits, and passes that on. */
#pragma once

#include "agent/agent.h"
#include "lib/messages/flat.h"

void rank_failure_report(struct agent *agent, pid_t pid, const struct question *notice);
