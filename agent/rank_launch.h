/* Decides on a process that is about to start MPI. The checks run once for each program. */
#pragma once

#include "agent/agent.h"
#include "lib/messages/flat.h"

/* Records the process, and sends it the decision. */
void rank_launch_answer(struct agent *agent, int asker, pid_t pid, const struct question *question);
/* The same for a process that has loaded an MPI, and calls gethostid. */
void rank_launch_answer_hostid(struct agent *agent, int asker, pid_t pid,
                               const struct question *question);
