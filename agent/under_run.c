#include "agent/under_run.h"

#include "lib/health/adapters.h"
#include "lib/slurm/nodes.h"
#include "lib/slurm/step_id.h"
#include "lib/util/child.h"
#include "lib/util/files.h"
#include "lib/util/process.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static struct config config;
static struct rank_record first;
static pid_t latest_caller;

static void print_as_caller(const char *text)
{
    AUTO_CLOSE int errors = *text ? process_open_stderr(latest_caller) : -1;
    if (errors >= 0)
        descriptor_write(errors, text, strlen(text));
}

/* It must hold none of the rank's pipes, nor take turns with it on the one CPU it is bound to. */
static int leave_starter(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    signals_reset();
    close_descriptors_from(STDERR_FILENO + 1);
    int listener = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        close(descriptor);
        open("/dev/null", O_RDWR);
    }
    /* Callers are told who listened last, and take a stopped one for no agent. */
    if (listen(listener, SOMAXCONN) < 0)
        close_descriptor(&listener);
    return listener;
}

static int count_in(const struct text_map *environment, const char *name)
{
    return text_to_capped_count(text_map_get(environment, name), 1);
}

static pid_t slurmstepd_above(pid_t pid)
{
    for (struct process process; !process_is_named(pid, "slurmstepd"); pid = process.parent)
        if (!process_read(pid, &process))
            return 0;
    return pid;
}

/* A wrong "none" would refuse a launch that works, so the server's own variables count too. */
static const char *mpi_type_in(const struct text_map *environment)
{
    const char *named = text_map_get(environment, "SLURM_MPI_TYPE");
    return named                                    ? named
           : text_map_get(environment, "PMIX_RANK") ? "pmix"
           : text_map_get(environment, "PMI_FD")    ? "pmi2"
                                                    : "none";
}

/* For a step that an srun without the plugin has started. */
static void describe_step(struct agent *agent, const struct text_map *environment, int step)
{
    struct step_facts *facts = &agent->facts;
    AUTO_RANGES struct ranges own_tasks = {0};
    ranges_parse(&own_tasks, text_map_get(environment, "SLURM_GTIDS"));
    agent->orders.job = (uint32_t)text_to_count(text_map_get(environment, "SLURM_JOB_ID"), 0);
    agent->orders.step = (uint32_t)step;
    facts->is_batch = false;
    facts->nodes = count_in(environment, "SLURM_STEP_NUM_NODES");
    facts->tasks = count_in(environment, "SLURM_STEP_NUM_TASKS");
    facts->local_tasks = larger((int)ranges_size(&own_tasks), 1);
    facts->heterogeneous = count_in(environment, "SLURM_HET_SIZE") > 1;
    text_replace(&facts->mpi_type, text_copy(mpi_type_in(environment)));
    facts->asks_for_one_world = agent->run.chose_mpi && !text_equal(facts->mpi_type, "none");
    agent->program_path = text_copy(agent->run.program);
    /* Hydra gives its ranks the first node's name. */
    const char *node = text_map_get(environment, "SLURMD_NODENAME");
    if (node && !text_map_get(environment, "MPI_LOCALNRANKS"))
        text_replace(&agent->orders.node, text_copy(node));
    if (text_map_get(environment, "SLURM_CONF"))
        agent->orders.slurm_conf = text_copy(text_map_get(environment, "SLURM_CONF"));
}

static void describe_host(struct agent *agent, const struct text_map *environment)
{
    struct agent_orders *orders = &agent->orders;
    free(config_load(&config, NULL));
    orders->step = STEP_RUN;
    orders->node = node_own_name();
    orders->owner = slurmstepd_above(first.pid);
    orders->slurm_bin = agent->run.slurm_bin;
    orders->units = adapters_read(&config);
    orders->ranks_per_context = config.ranks_per_context;
    agent->facts = (struct step_facts){
        .is_batch = true,
        .nodes = 1,
        .tasks = 1,
        .local_tasks = 1,
        .job_nodes = count_in(environment, "SLURM_JOB_NUM_NODES"),
        .local_cpus = count_in(environment, "SLURM_CPUS_ON_NODE"),
        .mpi_type = text_copy("none"),
        .sysfs = config.sysfs,
        .exclude_btl = hfi_units_active(&orders->units) ? config.exclude_btl : NULL,
        .has_probe = true,
        .without_slurm = !text_map_get(environment, "SLURM_JOB_ID")};
    orders->facts.sysfs = config.sysfs;
}

bool under_run_start(struct agent *agent, pid_t starter)
{
    struct agent_orders *orders = &agent->orders;
    agent->run = run_orders_inherited();
    AUTO_FREE char *problem = policy_parse(&orders->policy, agent->run.words);
    if (!agent->run.socket || problem || (agent->listener = leave_starter()) < 0)
        return false;
    first = (struct rank_record){.pid = starter, .started = process_started(starter)};
    AUTO_TEXT_MAP struct text_map environment = process_environment(starter);
    AUTO_FREE char *step_name = run_step_name(&environment);
    int step = text_to_count(text_map_get(&environment, "SLURM_STEP_ID"), -1);
    describe_host(agent, &environment);
    if (step >= 0 && !text_equal(step_name, agent->run.own_step))
        describe_step(agent, &environment, step);
    orders->srun = run_link_find(&agent->run);
    orders->srun.nodes = agent->facts.job_nodes;
    agent->outlet = (struct outlet){.srun = orders->srun,
                                    .node = orders->node,
                                    .print = print_as_caller,
                                    .report = {.policy = &orders->policy, .step = STEP_RUN}};
    return true;
}

void under_run_note_caller(pid_t caller)
{
    latest_caller = caller;
}

bool under_run_is_needed(const struct agent *agent)
{
    for (size_t i = agent->records.count; i-- > 0;)
        if (record_is_alive(&agent->records.items[i]))
            return true;
    return record_is_alive(&first);
}
