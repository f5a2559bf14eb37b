#include "lib/history/summary.h"

#include <stdlib.h>
#include <string.h>

enum { HOUR_SECONDS = 3600 };

struct users_label {
    uint16_t user, label;
    uint32_t jobs;
};

static void count(struct job_counts *counts, const struct past_job *job, bool was_fixed)
{
    bool has_failed = past_job_has_failed(job);
    counts->jobs++;
    counts->failed += has_failed;
    counts->cured += was_fixed && !has_failed;
    if (has_failed)
        counts->lost_node_hours += job->lost_seconds / HOUR_SECONDS;
}

/* Returns how many of that user's jobs have the label. */
static uint32_t count_label(struct label_rows *rows, struct table *by_user, uint32_t label,
                            const struct past_job *job, bool was_fixed)
{
    struct users_label *users =
        table_item(by_user, &(struct users_label){job->user, (uint16_t)label});
    count(&rows->items[label].counts, job, was_fixed);
    rows->items[label].users += !users->jobs;
    return ++users->jobs;
}

static void add_job(struct summary *summary, const struct past_jobs *jobs, struct table *by_user,
                    const struct past_job *job)
{
    const struct note_set *sets = jobs->note_sets.items;
    bool was_fixed = false;
    for (uint32_t set = job->notes; set; set = sets[set].rest)
        was_fixed |= text_equal(jobs->labels.items[sets[set].label].kind, NOTE_FIXED);
    for (uint32_t set = job->notes; set; set = sets[set].rest)
        count_label(&summary->notes, by_user, sets[set].label, job, was_fixed);
    struct user_row *user = &summary->users.items[job->user];
    count(&summary->all, job, was_fixed);
    count(&user->counts, job, was_fixed);
    count(&summary->days.items[job->day - summary->first_day], job, was_fixed);
    uint32_t alike = past_job_has_failed(job)
                         ? count_label(&summary->causes, by_user, job->cause, job, false)
                         : 0;
    if (alike > user->cause_jobs) {
        user->cause = &jobs->labels.items[job->cause];
        user->cause_jobs = alike;
    }
}

static void make_rows(struct summary *summary, const struct past_jobs *jobs)
{
    EACH_IN (label, &jobs->labels) {
        APPEND(&summary->causes)->label = label;
        APPEND(&summary->notes)->label = label;
    }
    for (size_t i = 0; i < jobs->users.count; i++)
        APPEND(&summary->users)->uid = ((const struct past_user *)jobs->users.items)[i].uid;
    const struct past_job *all = jobs->jobs.items;
    int last_day = -1;
    summary->first_day = UINT16_MAX;
    for (size_t i = 0; i < jobs->jobs.count; i++)
        if (all[i].is_real) {
            summary->first_day = smaller(summary->first_day, all[i].day);
            last_day = larger(last_day, all[i].day);
        }
    for (int day = summary->first_day; day <= last_day; day++)
        *APPEND(&summary->days) = (struct job_counts){0};
}

static int by_jobs(const void *first, const void *second)
{
    const struct label_row *a = first;
    const struct label_row *b = second;
    int order = compare_numbers((uint64_t)b->counts.jobs, (uint64_t)a->counts.jobs);
    order = order ? order : strcmp(a->label->id, b->label->id);
    return order ? order : strcmp(a->label->kind, b->label->kind);
}

static int by_failures(const void *first, const void *second)
{
    const struct user_row *a = first;
    const struct user_row *b = second;
    int order = compare_numbers((uint64_t)b->counts.failed, (uint64_t)a->counts.failed);
    order = order ? order : compare_numbers((uint64_t)b->counts.jobs, (uint64_t)a->counts.jobs);
    return order ? order : compare_numbers(a->uid, b->uid);
}

static void rank_labels(struct label_rows *rows)
{
    if (rows->count)
        qsort(rows->items, rows->count, sizeof *rows->items, by_jobs);
    while (rows->count && !rows->items[rows->count - 1].counts.jobs)
        rows->count--;
}

struct summary summary_of(const struct past_jobs *jobs)
{
    struct summary summary = {0};
    CLEANUP(table_clear)
    struct table by_user = {sizeof(struct users_label), offsetof(struct users_label, jobs)};
    make_rows(&summary, jobs);
    const struct past_job *all = jobs->jobs.items;
    for (size_t i = 0; i < jobs->jobs.count; i++)
        if (all[i].is_real)
            add_job(&summary, jobs, &by_user, &all[i]);
    rank_labels(&summary.causes);
    rank_labels(&summary.notes);
    if (summary.users.count)
        qsort(summary.users.items, summary.users.count, sizeof *summary.users.items, by_failures);
    while (summary.users.count && !summary.users.items[summary.users.count - 1].counts.jobs)
        summary.users.count--;
    return summary;
}

void summary_clear(struct summary *summary)
{
    free(summary->causes.items);
    free(summary->notes.items);
    free(summary->users.items);
    free(summary->days.items);
}
