#include "daemon/ledger_file.h"
#include "tests/unit/unit.h"

enum { NODE_CPUS = 32, SEEDS = 300, MOVES = 300 };

/* A node on which Slurm never gives a CPU away twice, and every step opens all that it is granted.
 */
struct node {
    struct ledger ledger;
    int unit_count, total;
    unsigned seed;
    int next_id;
};

static int pick(struct node *node, size_t below)
{
    return rand_r(&node->seed) % (int)below;
}

static struct hfi_units driver_of(const struct node *node)
{
    struct hfi_units units = {0};
    for (int unit = 0; unit < node->unit_count; unit++) {
        units.unit[unit] = (struct hfi_unit){node->total, node->total, true};
        EACH_IN (job, &node->ledger.jobs)
            EACH_IN (step, &job->steps)
                units.unit[unit].free -=
                    step->granted && (step->units & 1U << unit) ? step->contexts : 0;
    }
    return units;
}

static void start_step(struct node *node, struct ledger_job *job)
{
    int idle = job->cpus;
    EACH_IN (step, &job->steps)
        idle -= step->cpus;
    if (!idle)
        return;
    int cpus = 1 + pick(node, (size_t)idle);
    bool is_first = !job->steps.count;
    struct hfi_units units = driver_of(node);
    struct ledger_step *step = APPEND(&job->steps);
    *step = (struct ledger_step){.pid = ++node->next_id, .cpus = cpus, .tasks = cpus};
    unsigned mask = 1 + (unsigned)pick(node, (1U << node->unit_count) - 1);
    struct hfi_grant grant =
        ledger_grant(&node->ledger, job, step, &units,
                     (struct hfi_claim){CLAIM_FIRM, mask, divide_up(cpus, 4), cpus, false});
    /* With a context for every CPU, nobody may starve. */
    if (is_first && node->total >= NODE_CPUS)
        assert_true(grant.contexts >= divide_up(cpus, 4));
}

static void start_job(struct node *node)
{
    int idle = NODE_CPUS;
    EACH_IN (job, &node->ledger.jobs)
        idle -= job->cpus;
    if (!idle)
        return;
    struct hfi_units units = driver_of(node);
    struct ledger_job *job = ledger_open_job(&node->ledger, (uint32_t)++node->next_id, 1000);
    job->cpus = 1 + pick(node, (size_t)idle);
    job->held = pick(node, 2);
    if (job->held)
        ledger_size_job(&node->ledger, job, &units);
    else
        start_step(node, job);
}

static void crash_daemon(struct node *node)
{
    AUTO_JSON json_object *saved = ledger_to_json(&node->ledger);
    ledger_clear(&node->ledger);
    assert_true(ledger_from_json(&node->ledger, saved));
    AUTO_JSON json_object *loaded = ledger_to_json(&node->ledger);
    assert_true(json_object_equal(saved, loaded));
}

static void move(struct node *node)
{
    struct ledger *ledger = &node->ledger;
    struct ledger_job *job =
        ledger->jobs.count ? &ledger->jobs.items[pick(node, ledger->jobs.count)] : NULL;
    int choice = pick(node, 7);
    if (!job || choice < 2)
        start_job(node);
    else if (choice < 4)
        start_step(node, job);
    else if (choice == 4 && job->steps.count)
        ledger_end_step(ledger, job->steps.items[pick(node, job->steps.count)].pid);
    else if (choice == 5)
        ledger_end_job(ledger, job->id);
    else
        crash_daemon(node);
}

static void end_everything(struct ledger *ledger)
{
    while (ledger->jobs.count) {
        const struct ledger_job *job = ledger->jobs.items;
        assert_true(job->steps.count || job->held);
        if (job->steps.count)
            ledger_end_step(ledger, job->steps.items->pid);
        else
            ledger_end_job(ledger, job->id);
    }
}

TEST(no_order_of_starts_ends_and_crashes_overcommits_a_unit_or_leaks_a_share)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        struct node node = {{.node_cpus = NODE_CPUS, .ranks_per_context = 4}, .seed = seed};
        node.unit_count = 1 + pick(&node, 2);
        node.total = 2 + pick(&node, 48);
        for (int i = 0; i < MOVES; i++) {
            move(&node);
            struct hfi_units units = driver_of(&node);
            for (int unit = 0; unit < node.unit_count; unit++) {
                assert_in_range(ledger_reserved(&node.ledger, unit), 0, node.total);
                assert_in_range(node.total - units.unit[unit].free, 0,
                                ledger_reserved(&node.ledger, unit));
            }
        }
        end_everything(&node.ledger);
        ledger_clear(&node.ledger);
    }
}

TEST(a_share_follows_the_cpus_and_leaves_room_for_others)
{
    static const struct {
        int total, free, cpus, share;
    } cases[] = {{36, 36, 16, 36}, {36, 36, 4, 9}, {8, 8, 6, 5}, {8, 3, 16, 3}, {8, 8, 1, 1}};
    EACH_CASE (row, cases) {
        CLEANUP(ledger_clear) struct ledger ledger = {.node_cpus = 16, .ranks_per_context = 4};
        struct ledger_job *job = ledger_open_job(&ledger, 1, 1000);
        job->cpus = row->cpus;
        ledger_size_job(&ledger, job,
                        &(struct hfi_units){.unit[0] = {row->total, row->free, true}});
        assert_int_equal(job->share[0], row->share);
    }
}

TEST(a_ledger_of_format_1_opens_whole_and_a_damaged_one_not_at_all)
{
    AUTO_JSON json_object *stored = json_of(
        "{'format':1,'node_cpus':16,'node_cores':8,'jobs':[{'job':7,'uid':1000,'cpus':6,'cores':3,'"
        "held':true,"
        "'share':[5,0,0,0,0,0,0,0],'steps':[{'step':0,'pid':42,'started':99,'cpus':6,'tasks':6,"
        "'kind':'firm','unit_mask':1,'contexts':5}]}]}");
    CLEANUP(ledger_clear) struct ledger ledger = {0};
    assert_true(ledger_from_json(&ledger, stored));
    AUTO_JSON json_object *again = ledger_to_json(&ledger);
    assert_string_equal(object_line(again), object_line(stored));

    static const char *const damaged[] = {
        "{'format':2,'jobs':[]}", "{'format':1}",
        "{'format':1,'jobs':[{'job':7,'uid':1,'held':true,'share':[-1]}]}"};
    EACH_CASE (text, damaged) {
        AUTO_JSON json_object *content = json_of("%s", *text);
        ledger_clear(&ledger);
        assert_false(ledger_from_json(&ledger, content));
        assert_int_equal(ledger.jobs.count, 0);
    }
}

TEST(idle_shares_of_many_small_jobs_do_not_get_a_job_refused_its_due)
{
    CLEANUP(ledger_clear) struct ledger ledger = {.node_cpus = 72, .ranks_per_context = 4};
    struct hfi_units units = {{{36, 36, true}}};
    struct ledger_job *job = NULL;
    for (uint32_t id = 1; id <= 25; id++) {
        job = ledger_open_job(&ledger, id, 1000);
        job->cpus = id < 25 ? 2 : 24;
        ledger_size_job(&ledger, job, &units);
    }
    struct hfi_claim claim = {CLAIM_FIRM, 1, 3, 12, false};
    struct ledger_step *step = APPEND(&job->steps);
    assert_int_equal(ledger_grant(&ledger, job, step, &units, claim).contexts, 0);
    assert_false(ledger_grant_owed(&ledger, job, step, &units,
                                   (struct hfi_claim){CLAIM_FIRM, 1, 7, 28, false}));
    units.unit[0].free = 2;
    assert_false(ledger_grant_owed(&ledger, job, step, &units, claim));
    units.unit[0].free = 36;
    assert_true(ledger_grant_owed(&ledger, job, step, &units, claim));
}

TEST(what_a_job_was_owed_counts_against_its_due_and_reserves_nothing)
{
    CLEANUP(ledger_clear) struct ledger ledger = {.node_cpus = 16, .ranks_per_context = 4};
    struct hfi_units units = {{{8, 8, true}}};
    struct ledger_job *job = NULL;
    for (uint32_t id = 1; id <= 9; id++) {
        job = ledger_open_job(&ledger, id, 1000);
        job->cpus = id < 9 ? 1 : 8;
        job->sized = true;
        job->share[0] = id < 9;
    }
    struct hfi_claim claim = {CLAIM_FIRM, 1, 1, 1, false};
    for (int i = 0; i < 8; i++) {
        struct ledger_step *step = APPEND(&job->steps);
        step->cpus = 1;
        assert_int_equal(ledger_grant(&ledger, job, step, &units, claim).contexts, 0);
        units.unit[0].free -= ledger_grant_owed(&ledger, job, step, &units, claim);
    }
    assert_int_equal(units.unit[0].free, 6);
    ledger_grant(&ledger, job, APPEND(&job->steps), &units,
                 (struct hfi_claim){CLAIM_WHOLE_JOB, 1, 0, 1, false});
    assert_int_equal(ledger_reserved(&ledger, 0), 8);
}

TEST(small_steps_side_by_side_are_each_owed_an_idle_context_and_one_that_overlaps_is_not)
{
    CLEANUP(ledger_clear) struct ledger ledger = {.node_cpus = 72, .ranks_per_context = 4};
    struct hfi_units units = {{{36, 36, true}}};
    struct ledger_job *job = ledger_open_job(&ledger, 1, 1000);
    job->cpus = 64;
    ledger_size_job(&ledger, job, &units);
    job = ledger_open_job(&ledger, 2, 1000);
    job->cpus = 8;
    struct hfi_claim claim = {CLAIM_FIRM, 1, 1, 2, false};
    for (int i = 0; i < 4; i++, units.unit[0].free--) {
        struct ledger_step *step = APPEND(&job->steps);
        step->cpus = 2;
        assert_int_equal(ledger_grant(&ledger, job, step, &units, claim).contexts, i < 2);
        assert_true(i < 2 || ledger_grant_owed(&ledger, job, step, &units, claim));
    }
    assert_false(ledger_grant_owed(&ledger, job, &(struct ledger_step){.cpus = 8}, &units, claim));
    /* The first job is due 16. */
    units.unit[0].free = 16;
    assert_false(ledger_grant_owed(&ledger, job, &(struct ledger_step){.cpus = 2}, &units, claim));
}

TEST(overcommitted_tasks_get_their_contexts_and_reserve_no_more_than_their_cpus_allow)
{
    CLEANUP(ledger_clear) struct ledger ledger = {.node_cpus = 72, .ranks_per_context = 4};
    struct hfi_units units = {{{36, 36, true}}};
    struct ledger_job *job = ledger_open_job(&ledger, 1, 1000);
    struct ledger_step *step = APPEND(&job->steps);
    *step = (struct ledger_step){.cpus = 1, .tasks = 18};
    struct hfi_claim claim = {CLAIM_FIRM, 1, 36, 36, true};
    assert_int_equal(ledger_grant(&ledger, job, step, &units, claim).contexts, 36);
    assert_int_equal(ledger_reserved(&ledger, 0), 2);
    units.unit[0].free = 6;
    assert_int_equal(ledger_outside(&ledger, &units, 0), 28);
}
