/* Over TCP a rank may hold a socket for every other, and on any fabric one for each on its node. */
#include "lib/checks/soft_limit.h"

/* An MPI's own files, and a few for the program. */
enum { BASE_DESCRIPTORS = 48 };

void check_open_file_limit(struct situation *here)
{
    const struct step_facts *facts = here->facts;
    struct soft_limit limit = soft_limit_read(here, "NOFILE", RLIMIT_NOFILE);
    int peers = may_use_fabric(here) ? facts->local_tasks : facts->tasks;
    rlim_t needed = (rlim_t)peers + BASE_DESCRIPTORS;
    if (limit.soft >= needed || facts->tasks < 2)
        return;
    /* No higher than needed, as some programs close every descriptor up to the limit. */
    rlim_t wanted = 2 * needed < limit.hard ? 2 * needed : limit.hard;
    if (!limit.chosen && wanted > limit.soft)
        soft_limit_raise(here, limit, wanted);
    if (!here->mpi)
        return;
    bool fixable = !limit.chosen && wanted >= needed;
    AUTO_FREE char *cause =
        text_format("a task may open %llu files, and among %d ranks it can need %llu",
                    (unsigned long long)(fixable || limit.chosen ? limit.soft : limit.hard),
                    facts->tasks, (unsigned long long)needed);
    AUTO_FREE char *setting = text_format("ulimit -n %llu", (unsigned long long)wanted);
    if (fixable)
        plan_report_fix(here->plan, here->id, cause, setting);
    else
        finding_remedy(warn(here, "%s", cause),
                       wanted >= needed
                           ? "Leave NOFILE out of --propagate"
                           : "An administrator must raise LimitNOFILE in slurmd's unit");
}
