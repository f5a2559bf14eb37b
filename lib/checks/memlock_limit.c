/* RDMA pins its queues and buffers in memory, and fails obscurely when it may not. */
#include "lib/checks/soft_limit.h"

static const rlim_t ENOUGH = 1ULL << 30;

void check_memlock_limit(struct situation *here)
{
    struct soft_limit limit = soft_limit_read(here, "MEMLOCK", RLIMIT_MEMLOCK);
    if (limit.soft >= ENOUGH || !node_has_fabric(here))
        return;
    if (!limit.chosen && limit.soft < limit.hard)
        soft_limit_raise(here, limit, limit.hard);
    if (!here->mpi || here->facts->nodes < 2 || !may_use_fabric(here))
        return;
    bool fixable = !limit.chosen && limit.hard >= ENOUGH;
    AUTO_FREE char *cause =
        text_format("the tasks may lock only %llu KiB of memory, too little for the fabric",
                    (unsigned long long)(fixable || limit.chosen ? limit.soft : limit.hard) / 1024);
    if (fixable)
        plan_report_fix(here->plan, here->id, cause, "ulimit -l to the hard limit");
    else
        finding_remedy(warn(here, "%s", cause),
                       limit.hard >= ENOUGH
                           ? "Leave MEMLOCK out of --propagate"
                           : "An administrator must set LimitMEMLOCK=infinity in slurmd's unit, "
                             "and PropagateResourceLimitsExcept=MEMLOCK in slurm.conf");
}
