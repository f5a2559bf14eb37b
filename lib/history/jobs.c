#include "lib/history/jobs.h"

#include "lib/report/ids.h"

#include <stdio.h>
#include <stdlib.h>

/* Who names a job's cause, from the one who saw least to the one who saw most. */
enum weight { BY_NOBODY, BY_EXIT, BY_STATUS, BY_TASKS_END, BY_AGENT, BY_SRUN, BY_SCRIPTS_AGENT };

enum { LABELS_PER_USER = 1 << (LABEL_BITS - 3), NOTE_SETS_PER_USER = 1 << (NOTE_SET_BITS - 3) };

static struct past_user *user_of(const struct past_jobs *jobs, const struct past_job *job)
{
    return (struct past_user *)jobs->users.items + job->user;
}

static unsigned label_of(struct past_jobs *jobs, struct past_user *user, const char *id,
                         const char *kind)
{
    char name[2 * ENTRY_NAME_LIMIT];
    snprintf(name, sizeof name, "%s %s", kind, id);
    if ((jobs->labels.count == 1 << LABEL_BITS || user->labels == LABELS_PER_USER) &&
        !name_index_has(&jobs->label_index, name)) {
        jobs->is_overfull = true;
        return 0;
    }
    size_t place = name_index_place(&jobs->label_index, name, jobs->labels.count);
    if (place == jobs->labels.count) {
        *APPEND(&jobs->labels) = (struct label){text_printable(id), text_printable(kind)};
        user->labels++;
    }
    return (unsigned)place;
}

struct past_jobs past_jobs_create(int zone_seconds)
{
    struct past_jobs jobs = {.zone_seconds = zone_seconds,
                             .jobs = {sizeof(struct past_job), offsetof(struct past_job, day)},
                             .users = {sizeof(struct past_user), sizeof(uint32_t)},
                             .note_sets = {sizeof(struct note_set), sizeof(struct note_set)}};
    label_of(&jobs, &(struct past_user){0}, ID_UNEXPLAINED, blame_name(BLAME_UNKNOWN));
    table_place(&jobs.note_sets, &(struct note_set){0});
    return jobs;
}

static uint32_t set_with(struct table *sets, uint32_t set, uint32_t label)
{
    struct note_set top = ((struct note_set *)sets->items)[set];
    if (top.label == label)
        return set;
    struct note_set joined = label > top.label
                                 ? (struct note_set){set, label}
                                 : (struct note_set){set_with(sets, top.rest, label), top.label};
    return (uint32_t)table_place(sets, &joined);
}

static void add_note(struct past_jobs *jobs, struct past_job *job, const char *id, const char *kind)
{
    struct past_user *user = user_of(jobs, job);
    if (user->note_sets >= NOTE_SETS_PER_USER) {
        jobs->is_overfull = true;
        return;
    }
    size_t sets = jobs->note_sets.count;
    unsigned label = id ? label_of(jobs, user, id, kind) : 0;
    uint32_t set = label ? set_with(&jobs->note_sets, job->notes, label) : job->notes;
    user->note_sets += jobs->note_sets.count - sets;
    if (set >> NOTE_SET_BITS)
        jobs->is_overfull = true;
    else
        job->notes = set;
}

static void add_finding_notes(struct past_jobs *jobs, struct past_job *job,
                              const struct entry_findings *findings)
{
    EACH_IN (finding, findings)
        if (text_equal(finding->severity, severity_name(SEVERITY_FIXED)))
            add_note(jobs, job, finding->id, NOTE_FIXED);
        else if (text_equal(finding->severity, severity_name(SEVERITY_WARNING)))
            add_note(jobs, job, finding->id, NOTE_WARNED);
}

static void add_notes(struct past_jobs *jobs, struct past_job *job, const struct entry *entry)
{
    const struct reported *reported = &entry->reported;
    add_finding_notes(jobs, job, &entry->findings);
    add_finding_notes(jobs, job, &reported->findings);
    EACH_STRING (id, &reported->would_change)
        add_note(jobs, job, *id, NOTE_WOULD_CHANGE);
    if (!reported->refused && !reported->would_refuse)
        return;
    const struct entry_finding *ground = entry_first_error(&reported->findings);
    /* Under `strict`, a warning is enough. */
    if (!ground && reported->findings.count)
        ground = reported->findings.items;
    add_note(jobs, job, ground ? ground->id : ID_UNEXPLAINED,
             reported->refused ? NOTE_REFUSED : NOTE_WOULD_REFUSE);
}

static void offer_cause(struct past_jobs *jobs, struct past_job *job,
                        const struct entry_finding *cause, enum weight weight)
{
    if (!cause)
        return;
    const char *blame = cause->blame ? cause->blame : blame_name(BLAME_UNKNOWN);
    job->has_fault |= weight == BY_SCRIPTS_AGENT || !text_equal(blame, blame_name(BLAME_UNKNOWN));
    if (text_equal(cause->id, ID_SCRIPT_FAILED))
        weight = BY_STATUS;
    if (weight <= job->cause_weight)
        return;
    job->cause_weight = weight;
    job->cause = label_of(jobs, user_of(jobs, job), cause->id, blame);
}

/* A script that failed has lost all of its job's time, of which its steps' is a part. */
static void add_loss(struct past_job *job, const struct entry *entry, bool is_script)
{
    if (is_script)
        job->lost_seconds = (float)entry->seconds * (float)larger(entry->node_count, 1);
    else if (!job->is_lost_whole)
        job->lost_seconds += (float)entry->seconds;
    job->is_lost_whole |= is_script;
}

void past_jobs_take(const struct entry *entry, void *past_jobs)
{
    struct past_jobs *jobs = past_jobs;
    size_t user = table_place(&jobs->users, &entry->uid);
    if (user > UINT16_MAX) {
        jobs->is_overfull = true;
        return;
    }
    struct past_job *job = table_item(&jobs->jobs, &(struct past_job){entry->job, (uint16_t)user});
    bool is_roots = entry_is_roots(entry);
    if (is_roots)
        job->day =
            (uint16_t)larger(job->day, (int)((entry->time + jobs->zone_seconds) / DAY_SECONDS));
    job->is_real |= is_roots;
    add_notes(jobs, job, entry);
    bool is_script = text_equal(entry->step, "batch");
    const struct entry_finding *reported = entry_first_error(&entry->reported.findings);
    /* A script can end well after its mpirun has failed. An error that was let pass proves nothing.
     */
    if (is_script && (entry_ended_badly(entry) || !entry->reported.would_refuse))
        offer_cause(jobs, job, reported, BY_SCRIPTS_AGENT);
    if (!entry_ended_badly(entry)) {
        job->script_ended_well |= is_script && is_roots;
        return;
    }
    /* A step that was killed and has no cause was cancelled. */
    if (text_equal(entry->end, END_EXIT) && !is_script)
        job->cause_weight = (unsigned)larger(job->cause_weight, BY_EXIT);
    else
        job->has_fault |= !text_equal(entry->end, END_KILLED);
    offer_cause(jobs, job, entry_first_error(&entry->findings), BY_TASKS_END);
    offer_cause(jobs, job, reported, is_roots ? BY_AGENT : BY_SRUN);
    if (is_roots)
        add_loss(job, entry, is_script);
}

/* Scripts run steps to find something out, and go on whatever the status. */
bool past_job_has_failed(const struct past_job *job)
{
    return job->has_fault || (job->cause_weight && !job->script_ended_well);
}

void past_jobs_clear(struct past_jobs *jobs)
{
    table_clear(&jobs->jobs);
    table_clear(&jobs->users);
    table_clear(&jobs->note_sets);
    EACH_IN (label, &jobs->labels) {
        free(label->id);
        free(label->kind);
    }
    free(jobs->labels.items);
    name_index_clear(&jobs->label_index);
}
