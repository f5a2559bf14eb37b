/* The plugin inside srun, sbatch and salloc: takes the options, and passes them on to the nodes. */
#pragma once

#include "lib/util/text.h"

#include <slurm/spank.h>

void submit_register_options(spank_t spank);
/* For sbatch and salloc, and for srun. Each is called once for each component of a job. */
void submit_job(const char *config_path);
void submit_step(const char *config_path);
void submit_launching(spank_t spank);
void submit_finish(void);
