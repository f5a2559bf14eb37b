/* The verdict on srun's step, from the nodes' reports and the step's own output. */
#pragma once

#include "spank/srun/state.h"

/* Before the tasks print anything. */
void step_verdict_start(struct running_step *step);
/* For a step that still runs some seconds after a rank has failed, or begun to wait. */
void step_verdict_meanwhile(struct running_step *step, struct findings *findings);
void step_verdict_final(struct running_step *step, struct findings *findings);
/* Of all the errors that were printed; NULL unless the step has failed. */
const struct finding *step_verdict_shown(const struct running_step *step);
/* Once it is printed: tells the batch script's agent, or else keeps it for the user. */
void step_verdict_pass_on(struct running_step *step);
