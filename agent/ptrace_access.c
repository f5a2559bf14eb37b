#include "agent/ptrace_access.h"

#include "lib/report/ids.h"
#include "lib/slurm/step_id.h"
#include "lib/util/child.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define ALLOW_PTRACE LIBEXEC_DIRECTORY "/allow-ptrace.so"

static void admit_descendants(struct step *step)
{
    AUTO_FREE char *scope = file_value("/proc/sys/kernel/yama/ptrace_scope");
    const char *others = plan_get(&step->plan, "LD_PRELOAD");
    AUTO_FREE char *list =
        text_format("%s%s" ALLOW_PTRACE, others ? others : "", others ? ":" : "");
    /* A container would not have the file. */
    if (!text_equal(scope, "1") || step->facts.may_change)
        return;
    plan_set(&step->plan, ID_HANG, "LD_PRELOAD", list);
    /* The library says this too, but a program's own defaults would hide its word. */
    const char *options = plan_get(&step->plan, "ASAN_OPTIONS");
    AUTO_FREE char *lenient =
        text_format("verify_asan_link_order=0%s%s", options ? ":" : "", options ? options : "");
    plan_set(&step->plan, ID_HANG, "ASAN_OPTIONS", lenient);
}

static json_object *orders_for(const struct step *step, bool for_mpirun)
{
    json_object *orders = json_object_new_object();
    AUTO_FREE char *job = text_format("%u", step->job);
    AUTO_FREE char *id = step_id_text(step->id);
    /* A heterogeneous step's tasks are numbered across its components, which this list is not. */
    const char *ranks =
        for_mpirun || step->facts.heterogeneous ? NULL : plan_get(&step->plan, "SLURM_GTIDS");
    /* In a heterogeneous job, the tasks are told the first component's number. */
    const char *told = plan_get(&step->plan, "SLURM_JOB_ID");
    AUTO_FREE char *jobs = text_format("%s,%s", job, told ? told : job);
    put_text(orders, "job", told ? told : job);
    put_text(orders, "jobs", jobs);
    put_text(orders, "world", for_mpirun ? "mpirun" : id);
    put_text(orders, "ranks", ranks);
    put_number(orders, "seconds", step->policy.hang_seconds);
    put_flag(orders, "kill", policy_kills(&step->policy));
    put_number(orders, "stepd", step->stepd);
    put_number(orders, "task", getpid());
    put_text(orders, "node", step->node);
    put_text(orders, "address", step->srun_address);
    put_number(orders, "port", step->launch.port);
    put_text(orders, "secret", step->launch.secret);
    put_text(orders, "sysfs", step->config.sysfs);
    put_text(orders, "slurm_bin", step->config.slurm_bin);
    return orders;
}

void watcher_start(struct step *step, json_object *answer)
{
    if (!step->policy.hang_seconds || (!step->facts.is_batch && !step->launch.port))
        return;
    if (!field_flag(answer, "sees_mpi"))
        admit_descendants(step);
    /* One watchdog sees to mpirun's ranks: the batch step's, or else that of its first daemon. */
    bool for_mpirun = step->facts.is_batch || field_flag(answer, "is_launcher");
    bool leads =
        step->launch.from_outside && text_equal(plan_get(&step->plan, "SLURM_NODEID"), "0");
    if (for_mpirun && !step->facts.is_batch && !leads)
        return;
    AUTO_JSON json_object *orders = orders_for(step, for_mpirun);
    const char *conf = plan_get(&step->plan, "SLURM_CONF");
    AUTO_FREE char *setting = conf ? text_format("SLURM_CONF=%s", conf) : NULL;
    struct child_work work = {.argv = (const char *[]){STACK_HELPER, "watch", NULL},
                              .environment = (const char *[]){setting, NULL},
                              .input = object_line(orders),
                              .errors = for_mpirun ? STDERR_KEPT : STDERR_DROPPED};
    /* Forked twice, so that the task has no child that it does not know of. */
    pid_t middle = fork();
    if (middle == 0)
        _exit(setsid() < 0 || !child_start(&(struct child){0}, &work));
    if (middle > 0)
        waitpid(middle, NULL, 0);
}

/* This opens the task to its own user's processes alone, as Open MPI and UCX do for their peers. */
void watcher_admit(const struct step *step)
{
    if (step->policy.hang_seconds)
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
}
