#include "agent/launch.h"

#include "agent/contexts.h"
#include "agent/probe_setup.h"
#include "lib/slurm/command.h"
#include "lib/util/deadline.h"

#include <stdlib.h>

enum { TOLD_LIMIT = 1000 };

/* In `srun env NAME=VALUE program`, these are the user's settings as much as exported ones. */
static void adopt_hfi_settings(struct plan *plan, const struct text_map *assignments)
{
    EACH_IN (pair, assignments)
        if (text_starts(pair->name, "PSM2_") || text_starts(pair->name, "HFI_") ||
            text_starts(pair->name, "FI_OPX_"))
            text_map_set(&plan->environment, pair->name, pair->value);
}

void launch_decide(struct agent *agent, struct launch *launch)
{
    struct plan *plan = &launch->plan;
    plan_add(plan, &launch->found.findings, &launch->found.changes);
    adopt_hfi_settings(plan, &launch->found.assignments);
    if (!policy_refuses(plan->policy, &plan->findings))
        contexts_grant(agent, plan, &launch->facts, launch->found.hfi_use);
    launch->decision = allocate(sizeof *launch->decision);
    launch->decision->header =
        (struct decision_header){.refused = policy_refuses(plan->policy, &plan->findings),
                                 .launches = launch->found.is_launcher,
                                 .daemon_failed = agent->daemon_failed,
                                 .needs_rank_keys = launch->found.needs_rank_keys};
}

/* A refusal is explained each time, and fixes nothing. */
static void take_news(struct agent *agent, struct launch *launch, struct findings *news)
{
    EACH_FINDING (finding, &launch->plan.findings) {
        AUTO_FREE char *key =
            text_format("%s %d %s", finding->id, finding->severity, finding->summary);
        if (launch->decision->header.refused ? finding->severity == SEVERITY_FIXED
                                             : strings_contain(&agent->told, key))
            continue;
        if (agent->told.count < TOLD_LIMIT)
            strings_add(&agent->told, key);
        findings_copy(news, &(struct findings){finding, 1});
    }
}

/* The probe's several variables count as one change. */
static struct changes changes_to_report(const struct launch *launch)
{
    struct changes changes = {0};
    EACH_IN (change, &launch->plan.changes) {
        bool is_probes = text_equal(change->id, PROBE_CHANGES);
        if (launch->decision->header.refused ||
            (is_probes && !text_equal(change->name, "LD_PRELOAD")))
            continue;
        struct change *copy = APPEND(&changes);
        record_copy(&CHANGE_TYPE, copy, change);
        if (is_probes)
            text_replace(&copy->kind, text_copy(CHANGE_PROBE));
    }
    return changes;
}

void launch_cancel_step(const struct agent_orders *orders)
{
    AUTO_FREE char *name = text_format("%u.%u", orders->job, orders->step);
    slurm_cancel(orders->slurm_bin, name);
}

void launch_report(struct agent *agent, struct launch *launch, struct node_report message)
{
    AUTO_FREE char *step = text_format("%u.%u", agent->orders.job, agent->orders.step);
    message.step = agent->run.socket && message.refused ? step : NULL;
    message.node = agent->orders.node;
    message.changes = changes_to_report(launch);
    message.program = launch->found.name;
    message.mpi = launch->found.mpi;
    message.timed_out = launch->timed_out;
    message.traits = launch->found.traits;
    take_news(agent, launch, &message.findings);
    if (launch->decision->header.refused)
        policy_show_way_past(launch->plan.policy, &message.findings);
    agent->srun_answers = outlet_deliver_report(&agent->outlet, &message);
    /* With srun out of reach, only the controller can stop the other ranks from waiting. */
    if (!agent->srun_answers && message.refused && !agent->facts.is_batch &&
        (agent->facts.nodes > 1 || message.at_init)) {
        sleep_ms(slurm_turn_ms(agent->facts.nodes));
        launch_cancel_step(&agent->orders);
    }
    launch->decision->header.report_is_late = !agent->srun_answers;
    findings_clear(&message.findings);
    changes_clear(&message.changes);
}

void launch_clear(struct launch *launch)
{
    plan_clear(&launch->plan);
    inspection_clear(&launch->found);
    free(launch->decision);
}
