/* A resource limit as the task will have it, once Slurm has passed on the submitter's. */
#pragma once

#include "lib/checks/check.h"

#include <sys/resource.h>

struct soft_limit {
    const char *name; /* as in Slurm: MEMLOCK */
    rlim_t soft, hard;
    bool chosen; /* by srun --propagate */
};

struct soft_limit soft_limit_read(const struct situation *here, const char *name, int resource);
/* Raises it to `value` where the policy allows. */
void soft_limit_raise(struct situation *here, struct soft_limit limit, rlim_t value);
