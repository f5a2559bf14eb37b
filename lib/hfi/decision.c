#include "lib/hfi/decision.h"

#include "lib/hfi/opx.h"
#include "lib/hfi/psm2.h"
#include "lib/report/ids.h"

#include <limits.h>
#include <string.h>

static bool is_opx(enum hfi_route route)
{
    return route == ROUTE_OPX || route == ROUTE_OLD_OPX;
}

static void choose_units(struct hfi_demand *demand, const struct hfi_units *units, int pinned_unit,
                         bool opens_each)
{
    unsigned mask = hfi_units_active(units);
    if (pinned_unit >= 0)
        mask &= pinned_unit < UNITS_LIMIT ? 1U << pinned_unit : 0;
    demand->claim.units = mask;
    demand->total = demand->free = INT_MAX;
    for (int unit = 0; unit < UNITS_LIMIT; unit++)
        if (mask & 1U << unit) {
            demand->total = smaller(demand->total, units->unit[unit].total);
            demand->free = smaller(demand->free, units->unit[unit].free);
        }
    demand->rails = opens_each ? 1 : __builtin_popcount(mask);
}

static const char *fixing_choice(const struct psm2_settings *settings, struct hfi_use use)
{
    if (use.btl_choice || settings->unshared_by)
        return use.btl_choice ? use.btl_choice : settings->unshared_by;
    if (settings->ranks_per_context)
        return "PSM2_RANKS_PER_CONTEXT";
    return settings->most_contexts ? "PSM2_MAX_CONTEXTS_PER_JOB" : NULL;
}

/* Which unit a rank takes depends on its NUMA node and on timing, so each is booked for them all.
 */
static void size_claim(struct hfi_demand *demand, const struct psm2_settings *settings)
{
    struct psm2_outcome outcome =
        psm2_predict(settings, demand->total, demand->ranks, demand->use.btl_choice ? 2 : 1, true);
    demand->largest_group = outcome.fatal ? PSM2_GROUP_LIMIT + 1 : outcome.largest_group;
    demand->claim.want = demand->choice ? outcome.contexts : demand->ranks;
    if (!demand->choice)
        demand->claim.need = divide_up(demand->ranks, demand->ranks_per_context);
    else if (demand->largest_group == 1)
        demand->claim.need = divide_up(outcome.contexts, demand->rails);
    else
        demand->claim.need = outcome.contexts;
}

/* opx takes no cap. It fills each context with a group of endpoints before it opens the next. */
static void size_opx_claim(struct hfi_demand *demand, const struct opx_settings *settings)
{
    int endpoints = demand->ranks * (demand->use.btl_choice ? 2 : 1);
    bool can_share = demand->use.route == ROUTE_OPX;
    bool shares = can_share && settings->shares;
    int group = settings->group ? settings->group : demand->ranks_per_context;
    if (!can_share)
        demand->ranks_per_context = 1;
    else if (settings->refuses_sharing || settings->group)
        demand->choice = settings->refuses_sharing ? OPX_SHARING : OPX_GROUP;
    if (!demand->choice)
        demand->choice = demand->use.btl_choice;
    if (!can_share || settings->refuses_sharing)
        group = 1;
    demand->largest_group = group;
    demand->claim.kind = CLAIM_FIRM;
    demand->claim.want = divide_up(endpoints, shares && settings->group ? group : 1);
    demand->claim.need = divide_up(endpoints, group > 1 ? group : demand->rails);
    /* How far it shares by default depends on the node's CPUs. */
    demand->unaided = shares ? 0 : endpoints * (demand->use.btl_fix ? 2 : 1);
}

struct hfi_demand hfi_demand_of(const struct plan *plan, const struct step_facts *facts,
                                struct hfi_use use, const struct hfi_units *units,
                                int ranks_per_context)
{
    struct psm2_settings settings = psm2_settings_read(&plan->environment);
    struct hfi_demand demand = {.use = use, .ranks_per_context = ranks_per_context};
    if (is_opx(use.route)) {
        struct opx_settings opx = opx_settings_read(&plan->environment);
        demand.ranks = facts->local_tasks;
        choose_units(&demand, units, opx.pinned_unit, opx.stripes);
        if (demand.claim.units)
            size_opx_claim(&demand, &opx);
        return demand;
    }
    if (use.route == ROUTE_NONE || !settings.uses_hfi)
        return demand;
    choose_units(&demand, units, settings.pinned_unit, settings.multirail);
    if (!demand.claim.units)
        return demand;

    bool launches = use.route == ROUTE_LAUNCHER || facts->is_batch;
    bool predictable = !launches && (use.route == ROUTE_PSM2 || use.route == ROUTE_LIBFABRIC);
    demand.claim.kind = launches ? CLAIM_WHOLE_JOB : predictable ? CLAIM_FIRM : CLAIM_TENTATIVE;
    /* A hidden program may be a script that starts a rank on each of its CPUs. */
    demand.ranks = predictable || use.route == ROUTE_UNKNOWN
                       ? facts->local_tasks
                       : larger(facts->local_tasks, facts->local_cpus);
    demand.may_open = !facts->has_probe && (launches || !text_equal(facts->mpi_type, "none")) &&
                      (facts->job_nodes > 1 || plan_get(plan, "PSM2_DEVICES"));
    demand.choice = fixing_choice(&settings, use);
    demand.unaided = psm2_predict(&settings, demand.total, demand.ranks,
                                  use.btl_fix || use.btl_choice ? 2 : 1, use.route == ROUTE_PSM2)
                         .contexts;
    size_claim(&demand, &settings);
    return demand;
}

struct hfi_grant hfi_grant_unrecorded(const struct hfi_demand *demand)
{
    struct hfi_claim claim = demand->claim;
    if (claim.kind != CLAIM_FIRM && demand->free == demand->total)
        claim.want = demand->total;
    int contexts = claim.need <= demand->free ? smaller(claim.want, demand->free) : 0;
    return (struct hfi_grant){contexts, demand->free};
}

struct hfi_grant hfi_grant_within_share(const struct hfi_demand *demand, int share)
{
    struct hfi_grant grant = hfi_grant_unrecorded(demand);
    grant.contexts = smaller(grant.contexts, larger(share, demand->claim.need));
    return grant;
}

static char *availability(const struct hfi_demand *demand, int most)
{
    if (most == demand->total)
        return text_format("the adapter has %d", most);
    return text_format("only %d of the adapter's %d can be had, as the rest are in use or kept for "
                       "other jobs",
                       most, demand->total);
}

static void report_shortage(struct plan *plan, const struct hfi_demand *demand, int most)
{
    int least = divide_up(demand->ranks, demand->ranks_per_context);
    AUTO_FREE char *available = availability(demand, most);
    struct finding *finding = NULL;
    if (least > most || !demand->choice) {
        int fitting = most * demand->ranks_per_context;
        AUTO_FREE char *sharing =
            demand->use.route == ROUTE_OLD_OPX
                ? text_copy("opx shares none before libfabric 2.2")
                : text_format("%d ranks can share one", demand->ranks_per_context);
        finding = finding_add(
            &plan->findings, ID_HFI_CONTEXTS,
            demand->use.certain ? SEVERITY_ERROR : SEVERITY_WARNING,
            "%d rank%s on a node need at least %d Omni-Path context%s (%s), and %s", demand->ranks,
            plural(demand->ranks), least, plural(least), sharing, available);
        if (fitting)
            finding_remedy(finding, "At most %d ranks fit: use --ntasks-per-node=%d, on more nodes",
                           fitting, fitting);
        else
            finding_remedy(finding, "No rank fits: `mpi-diag status` on the node shows who holds "
                                    "them; use --exclusive, or another node");
    } else {
        finding = finding_add(&plan->findings, ID_HFI_CONTEXTS, SEVERITY_WARNING,
                              "because of %s, %d ranks on a node will ask for %d Omni-Path "
                              "contexts, and %s",
                              demand->choice, demand->ranks, demand->claim.want, available);
        finding_remedy(finding, "Drop that setting, so that the ranks can share contexts");
    }
    finding_evidence(finding, "nctxts %d, nfreectxts %d", demand->total, demand->free);
}

static void set_noted(struct plan *plan, char **settings, const char *name, const char *value)
{
    if (!text_equal(plan_get(plan, name), value))
        text_append(settings, "%s%s=%s", *settings ? " " : "", name, value);
    plan_set(plan, ID_HFI_CONTEXTS, name, value);
}

/* The driver joins contexts by uuid and user, and a provider's default is no step's own. */
static void give_own_uuid(struct plan *plan, const char *name, const char *dash)
{
    int step = text_to_count(plan_get(plan, "SLURM_STEP_ID"), 0);
    AUTO_FREE char *uuid =
        text_format("6d706964%s6961%s4000%s%04x%s%04x%08x", dash, dash, dash, step >> 16, dash,
                    step & 0xffff, text_to_count(plan_get(plan, "SLURM_JOB_ID"), 0));
    if (!plan_get(plan, name))
        plan_set(plan, ID_HFI_CONTEXTS, name, uuid);
}

/* In groups that are as small as the grant allows. Unlike PSM2's, opx's uuid stays on the node. */
static void share_opx_contexts(struct plan *plan, const struct hfi_demand *demand, int contexts,
                               char **settings)
{
    if (contexts >= demand->claim.want || demand->largest_group == 1)
        return;
    AUTO_FREE char *group = text_format("%d", divide_up(demand->claim.want, contexts));
    if (!plan_get(plan, OPX_SHARING))
        set_noted(plan, settings, OPX_SHARING, "1");
    if (!plan_get(plan, OPX_GROUP))
        set_noted(plan, settings, OPX_GROUP, group);
    give_own_uuid(plan, "FI_OPX_UUID", "");
}

static void share_contexts(struct plan *plan, const struct hfi_demand *demand, int contexts,
                           char **settings)
{
    AUTO_FREE char *cap = text_format("%d", contexts);
    AUTO_FREE char *ranks = text_format("%d", demand->ranks);
    if (!demand->choice)
        set_noted(plan, settings, "PSM2_MAX_CONTEXTS_PER_JOB", cap);
    if (demand->use.route == ROUTE_LIBFABRIC)
        set_noted(plan, settings, "PSM2_MULTI_EP", "0");
    /* Slurm sets neither, and wrong ones inherited from elsewhere would win over the MPI's own. */
    plan_set(plan, ID_HFI_CONTEXTS, "MPI_LOCALNRANKS", ranks);
    plan_set(plan, ID_HFI_CONTEXTS, "MPI_LOCALRANKID", LOCAL_RANK_VALUE);
}

static void apply_to_ranks(struct plan *plan, const struct hfi_demand *demand,
                           struct hfi_grant grant, char **settings)
{
    if (demand->use.route == ROUTE_LIBFABRIC)
        give_own_uuid(plan, "FI_PSM2_UUID", "-");
    if (!grant.contexts) {
        report_shortage(plan, demand, grant.most);
        return;
    }
    if (is_opx(demand->use.route)) {
        share_opx_contexts(plan, demand, grant.contexts, settings);
    } else if (demand->choice && demand->largest_group > demand->ranks_per_context) {
        finding_remedy(finding_add(&plan->findings, ID_HFI_CONTEXTS, SEVERITY_WARNING,
                                   "%s leaves too few Omni-Path contexts for %d ranks on a node: "
                                   "PSM2 may crash when more than %d share one",
                                   demand->choice, demand->ranks, demand->ranks_per_context),
                       "Drop that setting, and mpi-diag will choose a count that works");
        return;
    } else if (grant.contexts < demand->ranks && (!demand->choice || demand->largest_group > 1)) {
        share_contexts(plan, demand, grant.contexts, settings);
    }
    if (*settings && demand->unaided > demand->free * demand->rails) {
        AUTO_FREE char *cause =
            text_format("%d ranks on a node would open %d Omni-Path contexts, and %d are free",
                        demand->ranks, demand->unaided, demand->free * demand->rails);
        finding_evidence(plan_report_fix(plan, ID_HFI_CONTEXTS, cause, *settings),
                         "nctxts %d, nfreectxts %d", demand->total, demand->free);
    }
}

static void report_unknown(struct plan *plan, const struct hfi_demand *demand, int contexts)
{
    struct finding *finding = finding_add(
        &plan->findings, ID_HFI_DEMAND_UNKNOWN,
        contexts < demand->ranks ? SEVERITY_WARNING : SEVERITY_INFO,
        "how many Omni-Path contexts %s opens can be neither predicted nor limited; %d ranks on a "
        "node have a share of %d",
        demand->use.who ? demand->use.who : "this program", demand->ranks, contexts);
    finding_remedy(finding, "If the job fails to open the adapter, run fewer ranks on a node");
}

static void report_few_free(struct plan *plan, const struct hfi_demand *demand)
{
    int fitting = demand->free * demand->rails * demand->ranks_per_context;
    if (!demand->may_open || demand->free == demand->total || fitting >= demand->ranks)
        return;
    struct finding *finding = finding_add(
        &plan->findings, ID_HFI_CONTEXTS, SEVERITY_WARNING,
        "only %d of the adapter's %d Omni-Path contexts are free, so an MPI program that uses it "
        "can start at most %d ranks here",
        demand->free, demand->total, fitting);
    finding_remedy(finding, "`mpi-diag status` on the node shows who holds them; use another node");
}

/*
 * The ranks cannot be counted yet, and a fixed cap would stop a launcher that starts more than
 * expected. So they are told to share as far as is safe, which holds for any number of them.
 */
static void apply_to_uncounted(struct plan *plan, const struct hfi_demand *demand, int contexts)
{
    AUTO_FREE char *group = text_format("%d", demand->ranks_per_context);
    contexts = smaller(contexts, demand->free);
    if (contexts < smaller(demand->ranks, demand->total) && !demand->choice &&
        demand->ranks_per_context > 1)
        plan_set(plan, ID_HFI_CONTEXTS, "PSM2_RANKS_PER_CONTEXT", group);
    if (demand->use.route == ROUTE_UNKNOWN)
        report_unknown(plan, demand, contexts);
    else
        report_few_free(plan, demand);
}

void hfi_apply(struct plan *plan, const struct hfi_demand *demand, struct hfi_grant grant)
{
    AUTO_FREE char *settings = NULL;
    if (demand->use.btl_fix)
        set_noted(plan, &settings, "OMPI_MCA_btl", demand->use.btl_fix);
    if (!demand->claim.units)
        return;
    if (demand->claim.kind == CLAIM_FIRM)
        apply_to_ranks(plan, demand, grant, &settings);
    else
        apply_to_uncounted(plan, demand, grant.contexts);
}
