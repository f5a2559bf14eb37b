#include "lib/history/suspects.h"

#include "lib/report/ids.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Of 2,000 sound nodes, at most one is named. */
static const double SUSPECT_CHANCE = 5e-4;
/* How many jobs' worth the whole site's rate counts in a user's, and a guess of 1% in the site's.
 */
static const double PRIOR_JOBS = 5, SITE_PRIOR_JOBS = 50, SITE_PRIOR_FAILED = 0.5;

/* A user's jobs of one node, or those of several: only the former blame their node for any crash.
 */
struct workload {
    uint32_t uid, spans_nodes;
    uint32_t jobs, failed;
};

/* The part of a workload that ran on one node. */
struct share {
    uint32_t node, workload;
    uint32_t jobs, failed;
};

struct visit {
    uint32_t job, node;
};

struct failure {
    uint32_t job, uid;
    uint32_t node, share;
    bool is_known, is_everywhere; /* signs on several nodes point at the program or the fabric */
};

struct suspects suspects_create(void)
{
    return (struct suspects){
        .workloads = {sizeof(struct workload), offsetof(struct workload, jobs)},
        .shares = {sizeof(struct share), offsetof(struct share, jobs)},
        .visits = {sizeof(struct visit), sizeof(struct visit)},
        .failures = {sizeof(struct failure), offsetof(struct failure, node)}};
}

static uint32_t node_of(struct suspects *suspects, const char *name)
{
    if (!suspects->count || !text_equal(suspects->items[suspects->latest].node, name))
        suspects->latest = name_index_place(&suspects->index, name, suspects->count);
    if (suspects->latest == suspects->count)
        APPEND(suspects)->node = text_copy(name);
    return (uint32_t)suspects->latest;
}

/* An abort or an exit is the program's choice, and often follows a failure elsewhere. */
static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
}

/*
 * NULL if there was none. Behind mpirun, only the user's word tells of it. That gives a user no
 * more weight than a crash on purpose would: one of the several users that a suspect needs.
 */
static const struct entry_failure *crash_of(const struct entry *entry)
{
    if (is_fault(entry->reported.crash.signal))
        return &entry->reported.crash;
    int number = entry->failure.signal;
    const struct entry_finding *cause = entry_first_error(&entry->findings);
    bool was_killed_alone = number == SIGKILL && cause && text_equal(cause->id, ID_RANK_KILLED);
    return is_fault(number) || was_killed_alone ? &entry->failure : NULL;
}

static bool has_own_fault(const struct entry *entry)
{
    EACH_IN (finding, &entry->findings)
        if (text_starts(finding->id, "link-") && !text_equal(entry->end, END_REFUSED))
            return true;
    return text_equal(entry->end, END_LOST);
}

static void note_failure(struct suspects *suspects, const struct entry *entry, uint32_t node,
                         uint32_t share)
{
    const struct entry_failure *crash = crash_of(entry);
    bool is_own_fault = has_own_fault(entry);
    if (!is_own_fault && !crash)
        return;
    struct failure *failure =
        table_item(&suspects->failures, &(struct failure){entry->job, entry->uid});
    /* Rank 0 has work of its own, and so bugs of its own; and a job's first node always has it. */
    bool is_first_rank = !is_own_fault && entry->node_count > 1 && !crash->rank;
    failure->is_everywhere |= is_first_rank || (failure->is_known && failure->node != node);
    failure->is_known = true;
    failure->node = node;
    failure->share = share;
}

void suspects_take(const struct entry *entry, void *argument)
{
    struct suspects *suspects = argument;
    if (!entry_is_roots(entry))
        return;
    uint32_t node = node_of(suspects, entry->node);
    size_t visits = suspects->visits.count;
    bool is_new = table_place(&suspects->visits, &(struct visit){entry->job, node}) == visits;
    bool has_failed = entry_ended_badly(entry) || entry->reported.crash.present;
    if (!is_new && !has_failed)
        return;
    size_t workload =
        table_place(&suspects->workloads, &(struct workload){entry->uid, entry->node_count > 1});
    size_t share = table_place(&suspects->shares, &(struct share){node, (uint32_t)workload});
    suspects->items[node].jobs += is_new;
    ((struct workload *)suspects->workloads.items)[workload].jobs += is_new;
    ((struct share *)suspects->shares.items)[share].jobs += is_new;
    if (has_failed)
        note_failure(suspects, entry, node, (uint32_t)share);
}

/* Returns how many point at one node. */
static int64_t count_failures(struct suspects *suspects)
{
    const struct failure *failures = suspects->failures.items;
    struct workload *workloads = suspects->workloads.items;
    CLEANUP(table_clear) struct table hit = {2 * sizeof(uint32_t), 2 * sizeof(uint32_t)};
    int64_t all = 0;
    for (size_t i = 0; i < suspects->failures.count; i++) {
        if (failures[i].is_everywhere)
            continue;
        struct share *share = (struct share *)suspects->shares.items + failures[i].share;
        struct node_row *row = &suspects->items[share->node];
        size_t before = hit.count;
        row->users += table_place(&hit, (uint32_t[]){share->node, failures[i].uid}) == before;
        row->failed++;
        share->failed++;
        workloads[share->workload].failed++;
        all++;
    }
    return all;
}

/* `odds[n]` is the chance that n users are hit so far, and the last stands for that many or more.
 */
static void add_user(double *odds, int last, double chance)
{
    for (int hit = last; hit > 0; hit--) {
        odds[hit] += odds[hit - 1] * chance;
        odds[hit - 1] *= 1 - chance;
    }
}

static int by_chance(const void *first, const void *second)
{
    const struct node_row *a = first;
    const struct node_row *b = second;
    int order = b->is_suspect - a->is_suspect;
    order = order ? order : (a->chance > b->chance) - (a->chance < b->chance);
    order = order ? order : compare_numbers((uint64_t)b->failed, (uint64_t)a->failed);
    return order ? order : strcmp(a->node, b->node);
}

void suspects_rank(struct suspects *suspects)
{
    int64_t all_jobs = (int64_t)suspects->visits.count;
    table_clear(&suspects->visits);
    int64_t all_failed = count_failures(suspects);
    AUTO_FREE double **odds = allocate(suspects->count * sizeof *odds);
    for (size_t i = 0; i < suspects->count; i++) {
        odds[i] = allocate(((size_t)suspects->items[i].users + 1) * sizeof **odds);
        odds[i][0] = 1;
    }
    for (size_t i = 0; i < suspects->shares.count; i++) {
        const struct share *here = (struct share *)suspects->shares.items + i;
        const struct workload *all = (struct workload *)suspects->workloads.items + here->workload;
        struct node_row *row = &suspects->items[here->node];
        double site = ((double)(all_failed - row->failed) + SITE_PRIOR_FAILED) /
                      ((double)(all_jobs - row->jobs) + SITE_PRIOR_JOBS);
        double elsewhere = (all->failed - here->failed + site * PRIOR_JOBS) /
                           (all->jobs - here->jobs + PRIOR_JOBS);
        double chance = 1 - pow(1 - fmin(elsewhere, 1), fmax(here->jobs, here->failed));
        row->expected_users += chance;
        add_user(odds[here->node], row->users, chance);
    }
    EACH_IN (row, suspects) {
        row->chance = odds[row - suspects->items][row->users];
        free(odds[row - suspects->items]);
        row->is_suspect = row->users >= SUSPECT_USERS && row->chance < SUSPECT_CHANCE;
    }
    if (suspects->count)
        qsort(suspects->items, suspects->count, sizeof *suspects->items, by_chance);
}

void suspects_clear(struct suspects *suspects)
{
    EACH_IN (row, suspects)
        free(row->node);
    free(suspects->items);
    name_index_clear(&suspects->index);
    table_clear(&suspects->workloads);
    table_clear(&suspects->shares);
    table_clear(&suspects->visits);
    table_clear(&suspects->failures);
}
