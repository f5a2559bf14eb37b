/* A step that claims contexts more than once, for several programs. */
#include "daemon/ledger.h"
#include "tests/unit/unit.h"

/* clang-format off */
#define FIRM(need, want) {CLAIM_FIRM, 1, need, want, false}
#define TENTATIVE(need, want) {CLAIM_TENTATIVE, 1, need, want, false}
/* clang-format on */

TEST(a_later_claim_is_not_added_and_the_step_keeps_the_larger_or_firmer_grant)
{
    static const struct {
        struct hfi_claim first, second;
        int granted, kept;
        enum claim_kind kind;
    } cases[] = {
        {FIRM(2, 8), FIRM(2, 8), 8, 8, CLAIM_FIRM},
        {FIRM(2, 8), FIRM(1, 2), 2, 8, CLAIM_FIRM},
        {FIRM(1, 2), FIRM(2, 8), 8, 8, CLAIM_FIRM},
        {TENTATIVE(2, 8), FIRM(1, 2), 2, 2, CLAIM_FIRM},
        {FIRM(2, 8), TENTATIVE(2, 8), 8, 8, CLAIM_FIRM},
        /* A claim that fails costs nothing of what the step has. */
        {FIRM(2, 8), FIRM(16, 16), 0, 8, CLAIM_FIRM},
        {FIRM(2, 8), {CLAIM_FIRM, 2, 2, 8, false}, 0, 8, CLAIM_FIRM},
        {FIRM(16, 16), FIRM(0, 0), 1, 1, CLAIM_FIRM},
    };
    const struct hfi_units units = {{{16, 16, true}}};
    EACH_CASE (row, cases) {
        CLEANUP(ledger_clear)
        struct ledger ledger = {.node_cpus = 16, .node_cores = 16, .ranks_per_context = 4};
        struct ledger_job *job = ledger_open_job(&ledger, 1, 1000);
        job->cpus = 8;
        struct ledger_step *step = APPEND(&job->steps);
        *step = (struct ledger_step){.pid = 1, .cpus = 8, .tasks = 8};
        ledger_answer(&ledger, job, step, &units, row->first);
        assert_int_equal(ledger_answer(&ledger, job, step, &units, row->second).contexts,
                         row->granted);
        assert_true(step->granted);
        assert_int_equal(step->contexts, row->kept);
        assert_int_equal(step->kind, row->kind);
        assert_int_equal(ledger_reserved(&ledger, 0), 8);
    }
}
