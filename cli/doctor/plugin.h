/* Whether Slurm loads mpi-diag's plugin, and its own for PMIx. */
#pragma once

#include "cli/doctor/examination.h"

void examine_plugin(struct examination *here);
void examine_pmix(struct examination *here);
