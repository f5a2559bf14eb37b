/* What slurm.conf says, read from the copy that the hosting Slurm program has parsed. */
#pragma once

#include "lib/util/base.h"

/* Each returns NULL or false where the setting is absent. */
const char *slurm_controller_address(void);
const char *slurm_task_prolog(void);
bool slurm_srun_ports(int *first, int *last);
