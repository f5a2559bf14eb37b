/*
 * Says where mpirun's ranks were if the time limit ends the job. Slurm then sends SIGTERM and may
 * kill the step a moment later, so the finding is kept ready, and a thread only has to deliver it.
 */
#pragma once

#include "lib/delivery/outlet.h"
#include "lib/messages/to_agent.h"
#include "lib/stacks/groups.h"

/* The orders and the outlet must last as long as the process. */
void time_limit_report_start(const struct agent_orders *orders, struct outlet *outlet,
                             uint32_t job);
/* After each look at this node's ranks. */
void time_limit_report_prepare(const struct stack_groups *groups);
/* For a step that ended without the agent being signalled. */
void time_limit_report_finish(void);
