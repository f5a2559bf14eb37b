/* Starts a watched step's watchdog on this node, and lets it read the tasks. */
#pragma once

#include "spank/stepd/step.h"

/* In the first task, as the user. `answer` is the step helper's. */
void watcher_start(struct step *step, json_object *answer);
/* In every task. */
void watcher_admit(const struct step *step);
