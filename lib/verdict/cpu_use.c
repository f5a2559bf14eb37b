#include "lib/verdict/cpu_use.h"

#include "lib/report/ids.h"

/* An MPI's helper threads, and a script's small commands, stay well below these. */
static const double OVERLOAD = 1.5, ONE_CPU = 1.3;
static const double START_UP_SECONDS = 1;

/* More ranks than CPUs is no accident: both srun and mpirun have to be told to allow it. */
bool cpu_use_judge_demand(struct cpu_demand demand, enum launcher launcher,
                          struct findings *findings)
{
    if (demand.ranks > demand.cpus || demand.busy_threads <= demand.cpus ||
        demand.load <= OVERLOAD * demand.cpus)
        return false;
    AUTO_FREE char *who = demand.ranks > 1 ? text_format("a node's %d ranks have", demand.ranks)
                                           : text_copy("a rank has");
    struct finding *finding =
        finding_add(findings, ID_CPU_OVERSUBSCRIBED, SEVERITY_WARNING,
                    "%s more busy threads than the %d CPU%s that they may use, so they take turns",
                    who, demand.cpus, plural(demand.cpus));
    finding_evidence(finding, "%d threads; on average %.1f ran or waited for a CPU",
                     demand.busy_threads, demand.load);
    finding_remedy(finding, "%s",
                   demand.ranks > 1 ? "Set OMP_NUM_THREADS to the number of CPUs for each rank"
                                    : launcher_binding_remedy(launcher, demand.without_slurm));
    return true;
}

void cpu_use_judge_batch(struct batch_use use, struct findings *findings)
{
    if (use.tasks < 2 || !use.program || use.ran_in_parallel ||
        use.cpu_seconds > ONE_CPU * use.seconds || use.program_seconds > ONE_CPU * use.seconds ||
        use.program_seconds < use.seconds / 2 - START_UP_SECONDS)
        return;
    finding_remedy(finding_add(findings, ID_TASKS_UNUSED, SEVERITY_WARNING,
                               "the job held %d tasks, but ran %s as a single process", use.tasks,
                               use.program),
                   "Put srun in front of it, or ask for one task");
}
