#include "agent/task_launch.h"

#include "agent/batch.h"
#include "agent/probe_setup.h"
#include "agent/settings.h"
#include "agent/timed_inspection.h"

#include <string.h>
#include <time.h>

enum { NODE_LIST_LIMIT = 8192 };

/* The orders count one component of a heterogeneous step, and the environment all of them. */
static void complete_facts(struct step_facts *facts, const struct plan *plan)
{
    int nodes = text_map_count(&plan->environment,
                               facts->is_batch ? "SLURM_JOB_NUM_NODES" : "SLURM_STEP_NUM_NODES", 0);
    int tasks = text_map_count(&plan->environment,
                               facts->is_batch ? "SLURM_NTASKS" : "SLURM_STEP_NUM_TASKS", 0);
    facts->heterogeneous =
        text_map_count(&plan->environment, "SLURM_HET_SIZE", 0) > 1 || tasks > facts->tasks;
    facts->nodes = larger(facts->nodes, nodes);
    facts->tasks = larger(facts->tasks, tasks);
    if (!text_empty(plan_get(plan, "SLURM_CONTAINER"))) {
        facts->may_change = "--container";
        facts->in_container = true;
    }
}

static struct strings command_of(const struct agent_orders *orders, const struct question *question)
{
    struct strings argv = {0};
    for (char **word = question->words; *word; word++)
        strings_add(&argv, *word);
    /* Slurm completes the name of a copy that --bcast made only after this point. */
    if (argv.count && text_ends(*argv.items, "/"))
        text_append(argv.items, "slurm_bcast_%u.%u_%s", orders->job, orders->step, orders->node);
    return argv;
}

/* Only the probe can have Apptainer mount the new id. */
static bool container_hides_hostid(const struct launch *launch)
{
    const char *name = launch->found.name ? path_base(launch->found.name) : NULL;
    return launch->facts.in_container ||
           (!launch->facts.has_probe && list_has("apptainer,singularity", name));
}

/* What root found and changed. Returns whether the tasks have a new host id. */
static bool add_roots_part(struct launch *launch, const struct agent_orders *orders,
                           const struct question_header *asked)
{
    struct plan *plan = &launch->plan;
    bool has_new_hostid = false;
    findings_copy(&plan->findings, &orders->findings);
    EACH_IN (change, &orders->changes) {
        bool is_hostid = text_equal(change->kind, CHANGE_HOSTID);
        if (is_hostid && container_hides_hostid(launch))
            finding_remedy(finding_add(&plan->findings, ID_REMEDY_FAILED, SEVERITY_WARNING,
                                       "the new host id may not reach the container"),
                           "If the program depends on it, mount /etc/hostid there");
        else if (!is_hostid || asked->failed_mounts < orders->facts.local_tasks)
            plan_add(plan, &(struct findings){0}, &(struct changes){change, 1});
        has_new_hostid |= is_hostid && !asked->failed_mounts;
    }
    if (asked->failed_mounts)
        finding_add(&plan->findings, ID_REMEDY_FAILED, SEVERITY_WARNING,
                    "%d of %d tasks keep the node's own host id, as a mount failed: %s",
                    asked->failed_mounts, orders->facts.local_tasks, strerror(asked->mount_error));
    return has_new_hostid;
}

static void report(struct agent *agent, struct launch *launch, const struct question_header *asked)
{
    const struct agent_orders *orders = &agent->orders;
    const struct step_facts *facts = &launch->facts;
    const char *nodes =
        facts->is_batch ? orders->node : plan_get(&launch->plan, "SLURM_STEP_NODELIST");
    launch_report(agent, launch,
                  (struct node_report){
                      .refused = launch->decision->header.refused,
                      .launches = launch->found.is_launcher,
                      .has_probe = facts->has_probe,
                      .node_count = facts->is_batch ? 1 : facts->nodes,
                      .node_list = nodes && strlen(nodes) < NODE_LIST_LIMIT ? (char *)nodes : NULL,
                      .hostid = asked->failed_mounts ? orders->own_hostid : orders->hostid});
}

struct launch task_launch_decide(struct agent *agent, const struct question *question)
{
    const struct agent_orders *orders = &agent->orders;
    struct launch launch = {
        .facts = orders->facts,
        .plan = plan_create(&orders->policy, environment_from(question->environment))};
    AUTO_STRINGS struct strings argv = command_of(orders, question);
    complete_facts(&launch.facts, &launch.plan);
    launch.facts.has_probe = probe_listen(agent, &launch.facts, &argv);
    launch.timed_out = !timed_inspection(&launch.found, &launch.plan, &launch.facts,
                                         &(struct subject){.argv = &argv});
    launch.facts.has_probe &= !launch.found.ignores_preloads;
    if (add_roots_part(&launch, orders, &question->header))
        launch.facts.new_hostid = orders->hostid;
    launch_decide(agent, &launch);
    probe_preload(agent, &launch.plan, &launch.facts);
    settings_write(launch.decision, &launch.plan, &(struct changes){0});

    agent->facts = launch.facts;
    text_replace(&agent->program_name, text_copy(launch.found.name));
    text_replace(&agent->program_path, text_copy(launch.found.real_path));
    agent->outlet.report.started = time(NULL);
    agent->outlet.report.user = text_copy(plan_get(&launch.plan, "SLURM_JOB_USER"));
    if (launch.facts.is_batch && !launch.decision->header.refused)
        batch_start(agent, &launch.plan);
    report(agent, &launch, &question->header);
    return launch;
}

void task_launch_report_missing_keys(struct agent *agent)
{
    AUTO_FINDINGS struct findings findings = {0};
    finding_remedy(finding_add(&findings, ID_REMEDY_FAILED, SEVERITY_WARNING,
                               "MPICH's job attributes were not published: the PMIx server did "
                               "not store them in time"),
                   "MPICH 4.2.0 and 4.2.1 may hang in MPI_Init; other MPIs are not affected");
    findings_place(&findings, agent->orders.node);
    outlet_deliver(&agent->outlet, &findings);
}
