#include "spank/stepd/step.h"

#include "agent/launch.h"
#include "agent/ptrace_access.h"
#include "lib/delivery/outlet.h"
#include "lib/policy/memory_kinds.h"
#include "lib/report/ids.h"
#include "lib/slurm/launchers.h"
#include "lib/slurm/nodes.h"
#include "lib/slurm/step_id.h"
#include "spank/stepd/exits.h"
#include "spank/stepd/hostid_mount.h"
#include "spank/stepd/pmix_attributes.h"
#include "spank/stepd/registration.h"
#include "spank/task/environment.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static struct step step;
static char *hostid_failure;

static uint32_t item_number(spank_t spank, spank_item_t item)
{
    uint32_t number = 0;
    spank_get_item(spank, item, &number);
    return number;
}

/* Jobs from slurmrestd, or from a host without the plugin, come with MPI_DIAG at most. */
static void read_launch(spank_t spank)
{
    const char *encoded = task_variable(spank, LAUNCH_VARIABLE);
    launch_decode(&step.launch, encoded);
    if (!encoded && !text_empty(task_variable(spank, "MPI_DIAG")))
        step.launch.words = text_copy(task_variable(spank, "MPI_DIAG"));
    spank_unsetenv(spank, LAUNCH_VARIABLE);
    AUTO_FREE char *problem =
        step.launch.memory_kinds ? memory_kinds_problem(step.launch.memory_kinds) : NULL;
    if (!step.launch.memory_kinds || problem)
        text_replace(&step.launch.memory_kinds, text_copy(step.config.memory_kinds));
}

static void read_facts(spank_t spank)
{
    uint16_t cpus = 0;
    spank_get_item(spank, S_JOB_NCPUS, &cpus);
    spank_get_item(spank, S_JOB_UID, &step.uid);
    spank_get_item(spank, S_JOB_GID, &step.gid);
    step.job = item_number(spank, S_JOB_ID);
    step.stepd = getpid();
    step.began = time(NULL);
    step.node = node_own_name();
    /* slurmd overwrites this for srun's tasks only. In a batch step it would be the user's word. */
    if (step.id != STEP_BATCH)
        step.srun_address = text_copy(task_variable(spank, "SLURM_SRUN_COMM_HOST"));
    bool is_batch = step.id == STEP_BATCH || step.id == STEP_INTERACTIVE;
    const char *mpi_type = is_batch ? NULL : task_variable(spank, "SLURM_MPI_TYPE");
    step.facts = (struct step_facts){
        .is_batch = is_batch,
        .nodes = (int)item_number(spank, S_JOB_NNODES),
        .tasks = (int)item_number(spank, S_JOB_TOTAL_TASK_COUNT),
        .local_tasks = is_batch ? 1 : (int)item_number(spank, S_JOB_LOCAL_TASK_COUNT),
        .local_cpus = cpus,
        .mpi_type = text_copy(mpi_type ? mpi_type : "none"),
        .sysfs = text_copy(step.config.sysfs),
    };
    step.facts.job_nodes =
        larger(text_to_count(task_variable(spank, "SLURM_JOB_NUM_NODES"), 0),
               larger(text_to_count(task_variable(spank, "SLURM_HET_SIZE"), 0), step.facts.nodes));
}

/* Whether this step's ranks, or those that it will start, can have peers on other nodes. */
static bool spans_nodes(spank_t spank)
{
    int count = 0;
    char **argv = NULL;
    spank_get_item(spank, S_JOB_ARGV, &count, &argv);
    if (step.facts.is_batch || (count && is_launcher_name(path_base(argv[0]))))
        return step.facts.job_nodes > 1;
    return step.facts.nodes > 1 ||
           text_to_count(task_variable(spank, "SLURM_STEP_NUM_NODES"), 0) > 1 ||
           text_to_count(task_variable(spank, "SLURM_HET_SIZE"), 0) > 1;
}

static bool publishes_attributes(void)
{
    return step.active && text_starts(step.facts.mpi_type, "pmix") &&
           policy_fixes(&step.policy, ID_PMI_KEY_HANG);
}

void step_begin(spank_t spank, const char *config_path)
{
    step.id = item_number(spank, S_JOB_STEPID);
    if (step.id == STEP_EXTERN)
        return;
    AUTO_FREE char *config_problem = config_load(&step.config, config_path);
    if (config_problem)
        slurm_info("mpi-diag: %s; the defaults apply", config_problem);
    read_launch(spank);
    free(launch_policy(&step.launch, &step.config, &step.policy));
    if (step.policy.off || !(step.handoff = handoff_create()))
        return;

    step.active = true;
    step.plan = plan_create(&step.policy, json_object_new_object());
    if (config_problem)
        finding_remedy(finding_add(&step.plan.findings, ID_BAD_CONFIGURATION, SEVERITY_WARNING,
                                   "%s", config_problem),
                       "The defaults apply until an administrator fixes it");
    read_facts(spank);
    preflight_prepare();
    registration_begin(&step, spank);
    if (policy_checks(&step.policy, ID_DUPLICATE_HOSTID) &&
        (spans_nodes(spank) || step.policy.always_hostid)) {
        struct hostid_facts facts =
            hostid_facts_read(step.uid, step.gid, step.policy.always_hostid);
        step.hostid = hostid_decide(&step.plan, &facts, spans_nodes(spank));
    }
    if (publishes_attributes())
        pmix_attributes_prepare();
}

void step_before_tasks(spank_t spank)
{
    if (publishes_attributes())
        pmix_attributes_publish(&step.plan, step.node, step.launch.memory_kinds);
}

void step_task_privileged(void)
{
    if (step.active && step.hostid.replace)
        hostid_failure = hostid_mount(step.hostid.id);
}

void step_task_starting(spank_t spank)
{
    task_environment_restore(spank);
    if (!step.active)
        return;
    bool first = handoff_lead(step.handoff);
    if (first) {
        exits_prepare(&step);
        if (hostid_failure)
            hostid_withdraw(&step.plan, &step.hostid, hostid_failure);
        AUTO_JSON json_object *decision = preflight_run(&step, spank);
        handoff_publish(step.handoff, decision, step.facts.local_tasks);
    } else if (hostid_failure) {
        tell_trouble(&step, "a task keeps the node's own host id", hostid_failure);
    }
    AUTO_JSON json_object *decision = handoff_await(step.handoff, PREFLIGHT_LIMIT_MS);
    if (!decision)
        tell_trouble(&step, "a task starts without mpi-diag's changes", "they came too late");
    /* This does not depend on a return code, and never drains the node. */
    if (field_flag(decision, "refused"))
        _exit(EXIT_REFUSED);
    watcher_admit(&step);
    task_environment_apply(spank, field(decision, "changes"));
}

void step_task_exited(spank_t spank)
{
    if (!step.active)
        return;
    /* All is done now, as srun may learn of the last exit before SPANK's `exit` is called. */
    bool is_last = ++step.tasks_exited >= step.facts.local_tasks;
    exits_note(&step, spank, is_last);
    if (is_last)
        registration_end(&step);
    else if (step.tasks_exited == 1)
        registration_ending(&step);
}

void step_end(void)
{
    pmix_attributes_finish();
    registration_end(&step);
}
