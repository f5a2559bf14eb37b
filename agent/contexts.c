#include "agent/contexts.h"

#include "lib/hfi/decision.h"
#include "lib/messages/daemon_link.h"
#include "lib/report/ids.h"
#include "lib/util/deadline.h"

enum { RELEASE_WAIT_MS = 3000, RETRY_MS = 20 };

static bool is_answer(const struct grant_reply *reply)
{
    return hfi_units_present(&reply->units);
}

static bool worth_retrying(const struct grant_reply *reply, const struct hfi_demand *demand)
{
    return reply->retry &&
           (!is_answer(reply) || (demand->may_open && !reply->grant.most) ||
            (demand->claim.kind == CLAIM_FIRM && demand->claim.need <= demand->total));
}

static struct grant_reply ask_ledger(struct agent *agent, const struct hfi_demand *demand,
                                     struct hfi_claim claim, struct findings *findings)
{
    struct grant_request request = {agent->orders.ticket, claim};
    for (int64_t deadline = deadline_in(RELEASE_WAIT_MS);; sleep_ms(RETRY_MS)) {
        AUTO_JSON json_object *json =
            daemon_call(grant_request_write(&request), findings, "the step goes on without it");
        struct grant_reply reply = grant_reply_read(json);
        agent->daemon_failed = !json;
        if (!worth_retrying(&reply, demand) || deadline_passed(deadline))
            return reply;
    }
}

/* The orders may be hours old. */
static struct hfi_units units_now(const struct agent_orders *orders)
{
    struct hfi_units units = hfi_units_read(orders->facts.sysfs, NULL);
    for (int unit = 0; unit < UNITS_LIMIT; unit++)
        units.unit[unit].active &= orders->units.unit[unit].active;
    return units;
}

void contexts_grant(struct agent *agent, struct plan *plan, const struct step_facts *facts,
                    struct hfi_use use)
{
    const struct agent_orders *orders = &agent->orders;
    if (!hfi_units_active(&orders->units) || !policy_checks(plan->policy, ID_HFI_CONTEXTS))
        return;
    int sharers = larger(orders->ranks_per_context, 1);
    struct hfi_units units = facts->rank.is_known ? units_now(orders) : orders->units;
    struct hfi_demand demand = hfi_demand_of(plan, facts, use, &units, sharers);
    /* A batch script outlives its mpirun, so a grant to it would starve its later steps. */
    bool uses_jobs_share = facts->rank.launcher != LAUNCHER_SRUN && demand.claim.kind == CLAIM_FIRM;
    struct hfi_claim claim =
        uses_jobs_share ? (struct hfi_claim){CLAIM_WHOLE_JOB, demand.claim.units, .need = 1}
                        : demand.claim;
    struct grant_reply reply = {0};
    if (demand.claim.units && orders->ticket && !agent->daemon_failed &&
        policy_fixes(plan->policy, ID_HFI_CONTEXTS))
        reply = ask_ledger(agent, &demand, claim, &plan->findings);
    if (is_answer(&reply))
        demand = hfi_demand_of(plan, facts, use, &reply.units, sharers);
    hfi_apply(plan, &demand,
              !is_answer(&reply) ? hfi_grant_unrecorded(&demand)
              : uses_jobs_share  ? hfi_grant_within_share(&demand, reply.grant.contexts)
                                 : reply.grant);
}
