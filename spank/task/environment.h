/* The environment that a task will start with. */
#pragma once

#include "lib/util/fields.h"

#include <slurm/spank.h>

/* Valid until the environment next changes. */
const char *task_variable(spank_t spank, const char *name);
json_object *task_environment(spank_t spank);
/* Takes back what mpi-diag set for an enclosing step, which would pass for the user's choice. */
void task_environment_restore(spank_t spank);
void task_environment_apply(spank_t spank, json_object *changes);
