/* A CPU mask that srun inherited from an enclosing step, and that lies outside this job. */
#pragma once

#include "lib/report/finding.h"

void cpu_binding_check(struct findings *findings);
