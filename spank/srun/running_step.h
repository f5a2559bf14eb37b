/* srun's view of its step: takes in what the nodes say, prints what follows, and may end the step.
 */
#pragma once

#include "spank/srun/state.h"

void running_step_init(struct running_step *step, const struct policy *policy,
                       const char *slurm_bin);
void running_step_start(struct running_step *step, uint32_t job, uint32_t id, int nodes);
/* Prints these, and all that is waiting. Ends the step if some of its nodes have refused it. */
void running_step_deliver(struct running_step *step, struct findings *findings);
/* True once every node has reported, and all is printed. */
bool running_step_take_report(struct running_step *step, struct node_report *report);
void running_step_take_look(struct running_step *step, const struct watch_report *report);
/* These return true if the other ranks may now wait for ever. */
bool running_step_take_failure(struct running_step *step, const struct rank_failure *failure);
bool running_step_take_ends(struct running_step *step, const struct task_ends *ends);
/* For a step that still runs some seconds after that. */
void running_step_outlived_death(struct running_step *step);
/* Prints what is left, and writes the report file. `was_asked`: by the user, not only the site. */
void running_step_conclude(struct running_step *step, const char *report_file, bool was_asked);
void running_step_clear(struct running_step *step);
