/*
 * Under `mpi-diag run`, the first process on a host that needs an agent starts one. What root would
 * tell it, it takes from that process's environment. It lives while that process or any rank does.
 */
#pragma once

#include "agent/agent.h"

/* Its standard input is its socket. False if there are no orders. */
bool under_run_start(struct agent *agent, pid_t starter);
/* With the run out of reach, findings go to the standard error of the latest caller. */
void under_run_note_caller(pid_t caller);
bool under_run_is_needed(const struct agent *agent);
