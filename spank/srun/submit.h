/* The plugin inside srun, sbatch and salloc. */
#pragma once

#include "lib/util/text.h"

#include <slurm/spank.h>

void submit_register_options(spank_t spank);
/* Called once for each component of a heterogeneous job. */
void submit_prepare(const char *config_path);
void submit_launching(spank_t spank);
void submit_finish(void);
