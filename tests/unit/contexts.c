/* PSM2's arithmetic as it was seen on the simulated driver, and the decision that rests on it. */
#include "lib/hfi/decision.h"
#include "lib/hfi/psm2.h"
#include "tests/unit/unit.h"

#define CAP "PSM2_MAX_CONTEXTS_PER_JOB="
#define GROUP "PSM2_RANKS_PER_CONTEXT="

TEST(psm2_is_predicted_on_a_unit_of_36_contexts)
{
    static const struct {
        const char *settings;
        int ranks, endpoints;
        bool knows_ranks;
        int contexts, largest_group; /* a group of 0: fatal */
    } cases[] = {
        {"", 19, 1, true, 19, 1},
        {"", 36, 1, true, 36, 1},
        {"", 37, 1, true, 36, 2},
        {"", 72, 1, true, 36, 2},
        {"", 37, 1, false, 37, 1},
        {"PSM2_SHAREDCONTEXTS=0", 37, 1, true, 37, 1},
        {CAP "4", 19, 1, true, 4, 5},
        {CAP "2", 16, 1, true, 2, 8},
        {CAP "2", 17, 1, true, 2, 0},
        {GROUP "4", 19, 1, true, 5, 4},
        {GROUP "4 " CAP "8", 19, 1, true, 5, 4},
        {GROUP "16", 19, 1, true, 3, 7},
        {GROUP "2 " CAP "4", 19, 1, true, 10, 0},
        {CAP "4", 19, 1, false, 19, 1},
        {CAP "4 PSM2_MULTI_EP=1", 19, 1, true, 19, 1},
        {"PSM2_MULTI_EP=1", 19, 2, true, 38, 1},
        {CAP "0", 4, 1, true, 1, 4},
        {CAP "abc", 4, 1, true, 4, 1},
        {CAP "6", 10, 1, true, 6, 2},
    };
    EACH_CASE (row, cases) {
        AUTO_TEXT_MAP struct text_map environment = settings_of(row->settings);
        struct psm2_settings settings = psm2_settings_read(&environment);
        struct psm2_outcome outcome =
            psm2_predict(&settings, 36, row->ranks, row->endpoints, row->knows_ranks);
        assert_int_equal(outcome.contexts, row->contexts);
        assert_int_equal(outcome.fatal ? 0 : outcome.largest_group, row->largest_group);
    }
}

TEST(a_step_gets_the_settings_that_make_it_fit)
{
    static const struct {
        const char *settings;
        int units, total, free, ranks;
        bool opens_two;
        unsigned booked_units;
        const char *cap, *findings;
    } cases[] = {
        {"", 1, 36, 36, 19, false, 1, NULL, ""},
        {"", 1, 36, 36, 19, true, 1, NULL, "fixed hfi-contexts-exhausted"},
        {"", 1, 36, 36, 72, false, 1, "36", ""},
        {"", 1, 36, 36, 145, false, 1, NULL, "error hfi-contexts-exhausted"},
        {"", 1, 36, 6, 10, false, 1, "6", "fixed hfi-contexts-exhausted"},
        {"", 1, 36, 0, 1, false, 1, NULL, "error hfi-contexts-exhausted"},
        {"PSM2_DEVICES=self,shm", 1, 36, 0, 8, false, 0, NULL, ""},
        {"PSM2_SHAREDCONTEXTS=0", 1, 36, 36, 37, false, 1, NULL, "warning hfi-contexts-exhausted"},
        {CAP "4", 1, 36, 36, 19, false, 1, "4", "warning hfi-contexts-exhausted"},
        {GROUP "2 " CAP "4", 1, 36, 36, 19, false, 1, "4", "warning hfi-contexts-exhausted"},
        {"", 2, 8, 8, 12, false, 3, "8", ""},
        {CAP "3", 2, 8, 8, 8, false, 3, "3", ""},
        {CAP "3 HFI_UNIT=1", 2, 8, 8, 8, false, 2, "3", ""},
        {"PSM2_MULTIRAIL=1 HFI_UNIT=1", 2, 8, 2, 8, false, 3, "2", "fixed hfi-contexts-exhausted"},
    };
    EACH_CASE (row, cases) {
        struct hfi_units units = {0};
        for (int unit = 0; unit < row->units; unit++)
            units.unit[unit] = (struct hfi_unit){row->total, row->free, true};
        AUTO_PLAN struct plan plan = plan_create(&(struct policy){0}, settings_of(row->settings));
        struct hfi_use use = {ROUTE_PSM2, .certain = true,
                              .btl_fix = row->opens_two ? "^ofi" : NULL};
        struct hfi_demand demand =
            hfi_demand_of(&plan, &(struct step_facts){.local_tasks = row->ranks}, use, &units, 4);
        hfi_apply(&plan, &demand, hfi_grant_unrecorded(&demand));
        assert_int_equal(demand.claim.units, row->booked_units);
        assert_text(text_copy(plan_get(&plan, "PSM2_MAX_CONTEXTS_PER_JOB")), row->cap);
        assert_findings(&plan.findings, row->findings);
    }
}

#define SHARING "FI_OPX_CONTEXT_SHARING="
#define OPX_GROUP "FI_OPX_ENDPOINTS_PER_HFI_CONTEXT="
#define OWN_UUID " FI_OPX_UUID=6d706964696140000000000000000000"

TEST(opx_shares_contexts_no_more_than_it_must)
{
    static const char fixed[] = "fixed hfi-contexts-exhausted";
    static const char warned[] = "warning hfi-contexts-exhausted";
    static const struct {
        const char *settings;
        enum hfi_route route;
        int units, free, ranks, need, want;
        const char *changes, *findings;
    } cases[] = {
        {"", ROUTE_OPX, 1, 8, 8, 2, 8, "", ""},
        {"", ROUTE_OPX, 1, 8, 9, 3, 9, SHARING "1 " OPX_GROUP "2" OWN_UUID, fixed},
        {"PSM2_DEVICES=self", ROUTE_OPX, 1, 3, 9, 3, 9, SHARING "1 " OPX_GROUP "3" OWN_UUID, fixed},
        {"", ROUTE_OPX, 1, 2, 9, 3, 9, "", warned},
        {"FI_OPX_UUID=1 " OPX_GROUP "8", ROUTE_OPX, 1, 2, 9, 2, 9, SHARING "1", fixed},
        {SHARING "yes", ROUTE_OPX, 1, 8, 9, 3, 9, OPX_GROUP "2" OWN_UUID, ""},
        {SHARING "1 " OPX_GROUP "3", ROUTE_OPX, 1, 3, 9, 3, 3, "", ""},
        {SHARING "1 " OPX_GROUP "9", ROUTE_OPX, 1, 8, 9, 9, 9, "", warned},
        {SHARING "off", ROUTE_OPX, 1, 8, 9, 9, 9, "", warned},
        {SHARING "1 " OPX_GROUP "3", ROUTE_OLD_OPX, 1, 8, 9, 9, 9, "", warned},
        {"", ROUTE_OLD_OPX, 2, 8, 9, 5, 9, "", ""},
        {"FI_OPX_HFI_SELECT=1", ROUTE_OLD_OPX, 2, 8, 9, 9, 9, "", warned},
    };
    EACH_CASE (row, cases) {
        struct hfi_units units = {0};
        for (int unit = 0; unit < row->units; unit++)
            units.unit[unit] = (struct hfi_unit){8, row->free, true};
        AUTO_PLAN struct plan plan = plan_create(&(struct policy){0}, settings_of(row->settings));
        struct hfi_demand demand =
            hfi_demand_of(&plan, &(struct step_facts){.local_tasks = row->ranks},
                          (struct hfi_use){.route = row->route}, &units, 4);
        hfi_apply(&plan, &demand, hfi_grant_unrecorded(&demand));
        char *changes = text_copy("");
        EACH_IN (change, &plan.changes)
            text_append(&changes, "%s%s=%s", *changes ? " " : "", change->name, change->value);
        assert_int_equal(demand.claim.kind, CLAIM_FIRM);
        assert_int_equal(demand.claim.need, row->need);
        assert_int_equal(demand.claim.want, row->want);
        assert_text(changes, row->changes);
        assert_findings(&plan.findings, row->findings);
    }
}

TEST(steps_through_libfabric_get_uuids_of_their_own)
{
    struct hfi_units units = {.unit[0] = {36, 36, true}};
    AUTO_STRINGS struct strings uuids = {0};
    static const char *const steps[] = {"SLURM_JOB_ID=1 SLURM_STEP_ID=0",
                                        "SLURM_JOB_ID=1 SLURM_STEP_ID=1",
                                        "SLURM_JOB_ID=2 SLURM_STEP_ID=0"};
    EACH_CASE (step, steps) {
        AUTO_PLAN struct plan plan = plan_create(&(struct policy){0}, settings_of(*step));
        struct hfi_demand demand =
            hfi_demand_of(&plan, &(struct step_facts){.local_tasks = 8},
                          (struct hfi_use){.route = ROUTE_LIBFABRIC}, &units, 4);
        hfi_apply(&plan, &demand, hfi_grant_unrecorded(&demand));
        assert_int_equal(strlen(plan_get(&plan, "FI_PSM2_UUID")), 36);
        strings_add_once(&uuids, plan_get(&plan, "FI_PSM2_UUID"));
    }
    assert_int_equal(uuids.count, COUNT_OF(steps));
}

TEST(ranks_that_cannot_be_counted_get_no_fixed_cap)
{
    static const struct {
        const char *settings;
        int cpus, free, granted;
        const char *group, *findings;
    } cases[] = {
        {"", 1, 16, 1, NULL, ""},
        {"", 8, 16, 6, "4", ""},
        {"", 32, 16, 16, NULL, ""},
        {"", 8, 3, 0, "4", ""},
        {"", 8, 1, 1, "4", "warning hfi-contexts-exhausted"},
        {"", 1, 0, 0, "4", "warning hfi-contexts-exhausted"},
        {GROUP "2", 8, 16, 6, "2", ""},
    };
    EACH_CASE (row, cases) {
        struct hfi_units units = {.unit[0] = {16, row->free, true}};
        struct step_facts facts = {
            .is_batch = true, .job_nodes = 2, .local_tasks = 1, .local_cpus = row->cpus};
        AUTO_PLAN struct plan plan = plan_create(&(struct policy){0}, settings_of(row->settings));
        struct hfi_demand demand =
            hfi_demand_of(&plan, &facts, (struct hfi_use){.route = ROUTE_LAUNCHER}, &units, 4);
        hfi_apply(&plan, &demand, (struct hfi_grant){row->granted, row->granted});
        assert_null(plan_get(&plan, "PSM2_MAX_CONTEXTS_PER_JOB"));
        assert_text(text_copy(plan_get(&plan, "PSM2_RANKS_PER_CONTEXT")), row->group);
        assert_findings(&plan.findings, row->findings);
    }
}
