/* Tells the daemon that the step begins and ends. A daemon that failed is not asked again. */
#pragma once

#include "spank/stepd/state.h"

#include <slurm/spank.h>

void registration_begin(struct step *step, spank_t spank);
void registration_ending(struct step *step);
void registration_end(struct step *step);
