/* When the tasks cannot even meet through PMIx, it is Slurm's own network that is cut somewhere. */
#pragma once

#include "lib/report/finding.h"

/* Knocks at each of the step's slurmds, and blames the nodes that neither open nor refuse. */
void roll_call(struct findings *findings, int wait_ms);
