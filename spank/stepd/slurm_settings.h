/* What slurm.conf says, read from the copy that slurmstepd has parsed. */
#pragma once

#include "lib/util/base.h"

/* Each returns NULL where the setting is absent. */
const char *slurm_controller_address(void);
const char *slurm_task_prolog(void);
