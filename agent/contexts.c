#include "agent/contexts.h"

#include "lib/hfi/decision.h"
#include "lib/messages/wire.h"
#include "lib/report/ids.h"
#include "lib/util/deadline.h"

enum { RELEASE_WAIT_MS = 3000, RETRY_MS = 20 };

/* A reply without "most" means that the daemon is still asking Slurm for the node's size. */
static bool worth_retrying(json_object *reply, const struct hfi_demand *demand)
{
    return field_flag(reply, "retry") &&
           (!field(reply, "most") || (demand->may_open && !field_count(reply, "most")) ||
            (demand->claim.kind == CLAIM_FIRM && demand->claim.need <= demand->total));
}

static json_object *ask_ledger(struct step *step, const struct hfi_demand *demand)
{
    AUTO_JSON json_object *request = message_new("grant");
    put_number(request, "ticket", step->ticket);
    put_hfi_claim(request, demand->claim);
    for (int64_t deadline = deadline_in(RELEASE_WAIT_MS);; sleep_ms(RETRY_MS)) {
        json_object *reply =
            daemon_call(request, &step->plan.findings, "the step goes on without it");
        if (!reply)
            handoff_note_daemon_failed(step->handoff);
        if (!worth_retrying(reply, demand) || deadline_passed(deadline))
            return reply;
        json_object_put(reply);
    }
}

void hfi_grant_step(struct step *step, struct hfi_use use)
{
    if (!hfi_units_active(&step->units) || !policy_checks(&step->policy, ID_HFI_CONTEXTS))
        return;
    int sharers = step->config.ranks_per_context;
    struct hfi_demand demand = hfi_demand_of(&step->plan, &step->facts, use, &step->units, sharers);
    struct hfi_grant grant = hfi_grant_unrecorded(&demand);
    bool recorded =
        demand.claim.units && step->ticket && policy_fixes(&step->policy, ID_HFI_CONTEXTS);
    AUTO_JSON json_object *reply = recorded ? ask_ledger(step, &demand) : NULL;
    if (field(reply, "most")) {
        step->units = field_hfi_units(reply);
        demand = hfi_demand_of(&step->plan, &step->facts, use, &step->units, sharers);
        grant = (struct hfi_grant){field_count(reply, "contexts"), field_count(reply, "most")};
    }
    hfi_apply(&step->plan, &demand, grant);
}
