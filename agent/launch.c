#include "agent/launch.h"

#include "agent/contexts.h"
#include "agent/ptrace_access.h"
#include "agent/settings.h"
#include "agent/timed_inspection.h"
#include "lib/slurm/command.h"

#include <stdlib.h>
#include <string.h>

enum { SCANCEL_LIMIT_MS = 2000, NODE_LIST_LIMIT = 8192 };

static int count_in(const struct plan *plan, const char *name)
{
    return smaller(text_to_count(plan_get(plan, name), 0), COUNT_LIMIT);
}

/* The orders count one component of a heterogeneous step, and the environment all of them. */
static void complete_facts(struct step_facts *facts, const struct plan *plan)
{
    int nodes = count_in(plan, facts->is_batch ? "SLURM_JOB_NUM_NODES" : "SLURM_STEP_NUM_NODES");
    int tasks = count_in(plan, facts->is_batch ? "SLURM_NTASKS" : "SLURM_STEP_NUM_TASKS");
    facts->heterogeneous = count_in(plan, "SLURM_HET_SIZE") > 1 || tasks > facts->tasks;
    facts->nodes = larger(facts->nodes, nodes);
    facts->tasks = larger(facts->tasks, tasks);
    if (!facts->may_change && !text_empty(plan_get(plan, "SLURM_CONTAINER")))
        facts->may_change = "--container";
}

static struct strings command_of(const struct agent_orders *orders, const struct question *question)
{
    struct strings argv = {0};
    for (char **word = question->argv; *word; word++)
        strings_add(&argv, *word);
    /* Slurm completes the name of a copy that --bcast made only after this point. */
    if (argv.count && text_ends(*argv.items, "/"))
        text_append(argv.items, "slurm_bcast_%u.%u_%s", orders->job, orders->step, orders->node);
    return argv;
}

/* What root found and changed. A new host id counts only if some task got it. */
static void add_roots_part(struct plan *plan, const struct agent_orders *orders,
                           const struct question *question)
{
    findings_copy(&plan->findings, &orders->findings);
    EACH_IN (change, &orders->changes)
        if (!text_equal(change->kind, CHANGE_HOSTID) ||
            question->failed_mounts < orders->facts.local_tasks)
            plan_add(plan, &(struct findings){0}, &(struct changes){change, 1});
    if (question->failed_mounts)
        finding_add(&plan->findings, ID_REMEDY_FAILED, SEVERITY_WARNING,
                    "%d of %d tasks keep the node's own host id, as a mount failed: %s",
                    question->failed_mounts, orders->facts.local_tasks,
                    strerror(question->mount_error));
}

/* In `srun env NAME=VALUE program`, these are the user's settings as much as exported ones. */
static void adopt_psm2_settings(struct plan *plan, const struct text_map *assignments)
{
    EACH_IN (pair, assignments)
        if (text_starts(pair->name, "PSM2_") || text_starts(pair->name, "HFI_"))
            text_map_set(&plan->environment, pair->name, pair->value);
}

/* With srun out of reach, only the controller can stop the other nodes' ranks from waiting. */
static void cancel_step(const struct agent_orders *orders)
{
    AUTO_FREE char *name = text_format("%u.%u", orders->job, orders->step);
    free(slurm_command_run(orders->slurm_bin, (const char *[]){"scancel", name, NULL},
                           SCANCEL_LIMIT_MS));
}

static void report(struct agent *agent, struct launch *launch, const struct question *question,
                   bool timed_out)
{
    const struct agent_orders *orders = &agent->orders;
    const struct step_facts *facts = &launch->facts;
    bool refused = launch->decision->refused;
    const char *nodes =
        facts->is_batch ? orders->node : plan_get(&launch->plan, "SLURM_STEP_NODELIST");
    struct node_report message = {
        .node = orders->node,
        .changes = refused ? (struct changes){0} : launch->plan.changes,
        .refused = refused,
        .launches = launch->found.is_launcher,
        .timed_out = timed_out,
        .node_count = facts->is_batch ? 1 : facts->nodes,
        .node_list = nodes && strlen(nodes) < NODE_LIST_LIMIT ? (char *)nodes : NULL,
        .hostid = question->failed_mounts ? orders->own_hostid : orders->hostid,
        .traits = launch->found.traits};
    findings_take(&message.findings, &launch->plan.findings);
    if (!outlet_deliver_report(&agent->outlet, &message) && refused && !facts->is_batch &&
        facts->nodes > 1)
        cancel_step(orders);
    findings_clear(&message.findings);
}

struct launch launch_decide(struct agent *agent, const struct question *question)
{
    const struct agent_orders *orders = &agent->orders;
    struct launch launch = {
        .facts = orders->facts,
        .plan = plan_create(&orders->policy, environment_from(question->environment)),
        .decision = allocate(sizeof *launch.decision)};
    struct plan *plan = &launch.plan;
    complete_facts(&launch.facts, plan);

    AUTO_STRINGS struct strings argv = command_of(orders, question);
    bool timed_out = !timed_inspection(&launch.found, plan, &launch.facts, &argv);
    if (!agent->has_launched)
        add_roots_part(plan, orders, question);
    agent->has_launched = true;
    plan_add(plan, &launch.found.findings, &launch.found.changes);
    adopt_psm2_settings(plan, &launch.found.assignments);
    if (!policy_refuses(plan->policy, &plan->findings))
        contexts_grant(agent, plan, &launch.facts, launch.found.hfi_use);
    if (plan->policy->hang_seconds && !launch.found.sees_mpi)
        ptrace_access_allow(plan, &launch.facts);

    launch.decision->refused = policy_refuses(plan->policy, &plan->findings);
    launch.decision->launches = launch.found.is_launcher;
    launch.decision->daemon_failed = agent->daemon_failed;
    launch.decision->needs_rank_keys = launch.found.needs_rank_keys;
    settings_write(launch.decision, plan);
    report(agent, &launch, question, timed_out);
    return launch;
}

void launch_clear(struct launch *launch)
{
    plan_clear(&launch->plan);
    inspection_clear(&launch->found);
    free(launch->decision);
}

void launch_report_missing_keys(struct agent *agent)
{
    AUTO_FINDINGS struct findings findings = {0};
    finding_remedy(finding_add(&findings, ID_REMEDY_FAILED, SEVERITY_WARNING,
                               "MPICH's job attributes were not published: the PMIx server did "
                               "not store them in time"),
                   "MPICH 4.2.0 and 4.2.1 may hang in MPI_Init; other MPIs are not affected");
    findings_place(&findings, agent->orders.node);
    outlet_deliver(&agent->outlet, &findings);
}
