/* The agent of a batch step: hears of the script's steps and its end, and gives the verdict. */
#pragma once

#include "agent/agent.h"

/* Once the script's environment is known. */
void batch_start(struct agent *agent, const struct plan *plan);
/* `ends` is NULL for a script that runs on past its time limit. Only the first call counts. */
void batch_conclude(struct agent *agent, const struct task_ends *ends);
