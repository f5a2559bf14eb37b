/* Whether slurm.conf runs the optional hooks, itself or through a script of the site's. */
#pragma once

#include "cli/doctor/examination.h"

void examine_hooks(struct examination *here);
