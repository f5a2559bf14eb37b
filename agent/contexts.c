#include "agent/contexts.h"

#include "lib/hfi/decision.h"
#include "lib/messages/wire.h"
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
                                     struct findings *findings)
{
    struct grant_request request = {agent->orders.ticket, demand->claim};
    for (int64_t deadline = deadline_in(RELEASE_WAIT_MS);; sleep_ms(RETRY_MS)) {
        AUTO_JSON json_object *json =
            daemon_call(grant_request_write(&request), findings, "the step goes on without it");
        struct grant_reply reply = grant_reply_read(json);
        agent->daemon_failed = !json;
        if (!worth_retrying(&reply, demand) || deadline_passed(deadline))
            return reply;
    }
}

void contexts_grant(struct agent *agent, struct plan *plan, const struct step_facts *facts,
                    struct hfi_use use)
{
    struct agent_orders *orders = &agent->orders;
    if (!hfi_units_active(&orders->units) || !policy_checks(plan->policy, ID_HFI_CONTEXTS))
        return;
    int sharers = larger(orders->ranks_per_context, 1);
    struct hfi_demand demand = hfi_demand_of(plan, facts, use, &orders->units, sharers);
    struct grant_reply reply = {0};
    if (demand.claim.units && orders->ticket && !agent->daemon_failed &&
        policy_fixes(plan->policy, ID_HFI_CONTEXTS))
        reply = ask_ledger(agent, &demand, &plan->findings);
    if (is_answer(&reply))
        demand = hfi_demand_of(plan, facts, use, &reply.units, sharers);
    hfi_apply(plan, &demand, is_answer(&reply) ? reply.grant : hfi_grant_unrecorded(&demand));
}
