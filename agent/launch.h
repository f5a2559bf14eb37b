/* The first task's work for its node: inspect the program, get contexts, decide, and tell srun. */
#pragma once

#include "spank/stepd/step.h"

/* Above the sum of the preflight's own deadlines. */
enum { PREFLIGHT_LIMIT_MS = 10000 };

/* In slurmstepd itself. */
void preflight_prepare(void);
/* Returns the decision: "refused" and "changes". */
json_object *preflight_run(struct step *step, spank_t spank);
