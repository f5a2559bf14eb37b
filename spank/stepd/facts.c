#include "spank/stepd/facts.h"

#include "lib/messages/agent_socket.h"
#include "lib/slurm/launchers.h"
#include "lib/slurm/nodes.h"
#include "lib/slurm/plugins.h"
#include "lib/slurm/step_id.h"
#include "spank/stepd/other_plugins.h"
#include "spank/stepd/slurm_settings.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char *facts_variable(spank_t spank, const char *name)
{
    char **entry = NULL;
    for (spank_get_item(spank, S_JOB_ENV, &entry); entry && *entry; entry++)
        if (text_starts(*entry, name) && (*entry)[strlen(name)] == '=')
            return *entry + strlen(name) + 1;
    return NULL;
}

static int count_in(spank_t spank, const char *name)
{
    return text_to_capped_count(facts_variable(spank, name), 0);
}

static int item_number(spank_t spank, spank_item_t item)
{
    uint32_t number = 0;
    spank_get_item(spank, item, &number);
    return (int)number;
}

/* Jobs from slurmrestd, or from a host without the plugin, come with MPI_DIAG at most. */
struct launch_settings facts_take_settings(spank_t spank)
{
    const char *encoded = facts_variable(spank, LAUNCH_VARIABLE);
    struct launch_settings settings = launch_settings_read(encoded);
    if (!encoded && !text_empty(facts_variable(spank, "MPI_DIAG")))
        settings.words = text_copy(facts_variable(spank, "MPI_DIAG"));
    spank_unsetenv(spank, LAUNCH_VARIABLE);
    return settings;
}

static bool asks_for_container(const struct step *step, spank_t spank)
{
    const char *option = step->settings.may_change;
    char **entry = NULL;
    for (spank_get_item(spank, S_JOB_ENV, &entry); entry && *entry; entry++)
        if (variable_asks_for_container(*entry))
            return true;
    return option && (strcasestr(option, "container") || text_equal(option, "--uenv"));
}

static struct step_facts step_facts_of(const struct step *step, spank_t spank,
                                       struct other_plugins others)
{
    uint16_t cpus = 0;
    spank_get_item(spank, S_JOB_NCPUS, &cpus);
    bool is_batch = step->orders.step == STEP_BATCH || step->orders.step == STEP_INTERACTIVE;
    const char *mpi_type = is_batch ? NULL : facts_variable(spank, "SLURM_MPI_TYPE");
    struct step_facts facts = {
        .is_batch = is_batch,
        .nodes = item_number(spank, S_JOB_NNODES),
        .tasks = item_number(spank, S_JOB_TOTAL_TASK_COUNT),
        .local_tasks = is_batch ? 1 : item_number(spank, S_JOB_LOCAL_TASK_COUNT),
        .local_cpus = cpus,
        .mpi_type = text_copy(mpi_type ? mpi_type : "none"),
        .asks_for_one_world = step->settings.chose_mpi && mpi_type && !text_equal(mpi_type, "none"),
        .in_container = asks_for_container(step, spank),
        .memory_kinds = step->settings.memory_kinds,
        .may_change = step->settings.may_change,
        .may_set_variables = others.may_set_variables,
        .sysfs = step->config.sysfs};
    facts.job_nodes = larger(facts.nodes, larger(count_in(spank, "SLURM_JOB_NUM_NODES"),
                                                 count_in(spank, "SLURM_HET_SIZE")));
    /* Open MPI 6's mpirun hides the job's size from its srun, and leaves only this list. */
    AUTO_STRINGS struct strings listed = {0};
    if (!facts_variable(spank, "SLURM_JOB_NUM_NODES") && facts_variable(spank, "SLURM_NODELIST") &&
        nodes_expand(&listed, facts_variable(spank, "SLURM_NODELIST")))
        facts.job_nodes = larger(facts.job_nodes, (int)listed.count);
    if (!facts.may_change)
        facts.may_change =
            text_empty(slurm_task_prolog()) ? others.may_wrap : "the site's TaskProlog";
    if (!facts.may_change && facts.in_container)
        facts.may_change = "its container";
    return facts;
}

void facts_read(struct step *step, spank_t spank)
{
    struct agent_orders *orders = &step->orders;
    spank_get_item(spank, S_JOB_UID, &step->uid);
    spank_get_item(spank, S_JOB_GID, &step->gid);
    spank_get_item(spank, S_JOB_ID, &orders->job);
    step->began = time(NULL);
    orders->node = node_own_name();
    orders->owner = getpid();
    struct other_plugins others = other_plugins_find();
    /* What a plugin wraps the task in may not have the probe's file. */
    orders->socket = orders->policy.no_probe || others.may_wrap ? NULL : agent_socket_new_name();
    orders->facts = step_facts_of(step, spank, others);
    orders->ranks_per_context = step->config.ranks_per_context;
    orders->slurm_bin = step->config.slurm_bin;
    orders->slurm_conf = text_copy(getenv("SLURM_CONF"));
    orders->report_file = step->settings.report_file;
    orders->srun_is_outside = step->settings.from_outside;
    /* slurmd overwrites this for srun's tasks only. In a batch step the user could set it. */
    if (orders->step != STEP_BATCH)
        orders->srun =
            (struct srun_link){text_copy(facts_variable(spank, "SLURM_SRUN_COMM_HOST")),
                               step->settings.port, step->settings.secret, orders->facts.nodes};
}

bool facts_span_nodes(const struct step *step, spank_t spank)
{
    const struct step_facts *facts = &step->orders.facts;
    int count = 0;
    char **argv = NULL;
    spank_get_item(spank, S_JOB_ARGV, &count, &argv);
    if (facts->is_batch || (count && is_launcher_name(path_base(argv[0]))))
        return facts->job_nodes > 1;
    return facts->nodes > 1 || count_in(spank, "SLURM_STEP_NUM_NODES") > 1 ||
           count_in(spank, "SLURM_HET_SIZE") > 1;
}
