#include "cli/history/one_job.h"

#include "cli/command.h"
#include "cli/history/words.h"
#include "lib/slurm/nodes.h"

#include <stdlib.h>
#include <string.h>

/* The graver end is likelier to be the first, and the others its sequels. */
static size_t gravity(const char *end)
{
    static const char *const ends[] = {END_OK,   END_KILLED, END_EXIT,   END_CRASH,
                                       END_LOST, END_MEMORY, END_REFUSED};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (text_equal(end, ends[i]))
            return i + 1;
    return 0;
}

static void add_roots_findings(struct entry *kept, const struct entry *other)
{
    struct entry both = {.reported.findings = kept->findings};
    entry_add_report(&both, &(struct reported){.findings = other->findings});
    kept->findings = both.reported.findings;
}

void one_job_take(const struct entry *entry, void *one_job)
{
    struct one_job *job = one_job;
    if (entry->job != job->id)
        return;
    AUTO_FREE char *key = text_format("%u %s", entry->uid, entry->step);
    size_t place = name_index_place(&job->index, key, job->count);
    struct past_step *step = place < job->count ? &job->items[place] : APPEND(job);
    AUTO_ENTRY struct entry other = {0};
    record_copy(&ENTRY_TYPE, &other, entry);
    entry_make_safe(&other);
    if (!entry_is_roots(entry)) {
        entry_add_report(&step->verdict, &other.reported);
        return;
    }
    strings_add(&step->nodes, other.node);
    if (!step->entry.by || gravity(other.end) > gravity(step->entry.end)) {
        struct entry milder = step->entry;
        step->entry = other;
        other = milder;
    }
    add_roots_findings(&step->entry, &other);
    entry_add_report(&step->entry, &other.reported);
}

static int by_step(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    /* The script's end sums up the job. */
    int order = text_equal(a->step, "batch") - text_equal(b->step, "batch");
    return order ? order : strverscmp(a->step ? a->step : "", b->step ? b->step : "");
}

bool one_job_put(json_object *report, struct one_job *job)
{
    put_number(report, "job", job->id);
    json_object *steps = put_array(report, "steps");
    if (job->count)
        qsort(job->items, job->count, sizeof *job->items, by_step);
    EACH_IN (step, job) {
        if (!step->entry.by)
            continue;
        entry_add_report(&step->entry, &step->verdict.reported);
        json_object *item = push_object(steps);
        AUTO_FREE char *nodes = nodes_fold(&step->nodes);
        record_put(item, &ENTRY_TYPE, &step->entry);
        put_text(item, "nodes", nodes);
    }
    return array_length(steps) > 0;
}

static char *end_text(const struct entry *entry)
{
    const struct entry_failure *failure = &entry->failure;
    if (!entry_ended_badly(entry))
        return text_copy("ended well");
    if (text_equal(entry->end, END_REFUSED))
        return text_copy("was refused");
    if (text_equal(entry->end, END_MEMORY))
        return text_format("ran out of memory on %s", entry->node);
    if (text_equal(entry->end, END_LOST))
        return text_format("was lost, as %s went down or its slurmstepd died", entry->node);
    if (text_equal(entry->end, END_KILLED))
        return text_copy("was killed");
    AUTO_FREE char *who = text_equal(entry->step, "batch")
                              ? text_copy("the script")
                              : text_format("rank %d on %s", failure->rank, entry->node);
    return failure->signal ? text_format("%s died of signal %d", who, failure->signal)
                           : text_format("%s exited with status %d", who, failure->status);
}

static void show_findings(const char *source, const struct entry_findings *findings)
{
    EACH_IN (finding, findings)
        say("    %-9s %s [%s], blame: %s", source, finding->severity, finding->id,
            finding->blame ? finding->blame : blame_name(BLAME_UNKNOWN));
}

static void show_ids(const char *what, const struct strings *ids)
{
    AUTO_FREE char *list = strings_join(ids, ", ");
    if (ids->count)
        say("    %-9s %s for: %s", "reported", what, list);
}

static void show_owner(const struct entry *entry)
{
    AUTO_FREE char *line = user_name(entry->uid);
    if (entry->reported.account)
        text_append(&line, ", account %s", entry->reported.account);
    if (entry->reported.partition)
        text_append(&line, ", partition %s", entry->reported.partition);
    say("job %u of %s", entry->job, line);
}

void one_job_show(json_object *report)
{
    int64_t owner = -1;
    EACH_JSON (json, field(report, "steps")) {
        AUTO_ENTRY struct entry entry = {0};
        record_read(&ENTRY_TYPE, &entry, json);
        const struct reported *reported = &entry.reported;
        if (entry.uid != owner)
            show_owner(&entry);
        owner = entry.uid;
        AUTO_FREE char *when = local_time_text(entry.time);
        AUTO_FREE char *end = end_text(&entry);
        say("%s  step %s on %s, after %d s: %s", when, entry.step, field_text(json, "nodes"),
            entry.seconds, end);
        show_findings("root saw", &entry.findings);
        if (reported->program)
            say(reported->mpi ? "    %-9s program %s, with %s" : "    %-9s program %s", "reported",
                reported->program, reported->mpi);
        if (reported->crash.present)
            say("    %-9s rank %d died of signal %d", "reported", reported->crash.rank,
                reported->crash.signal);
        show_findings("reported", &reported->findings);
        show_ids("changes made", &reported->changed);
        show_ids("changes withheld", &reported->would_change);
        if (reported->would_refuse || reported->refused)
            say("    %-9s a launch %s refused", "reported",
                reported->refused ? "was" : "would have been");
    }
}

void one_job_clear(struct one_job *job)
{
    EACH_IN (step, job) {
        entry_clear(&step->entry);
        entry_clear(&step->verdict);
        strings_clear(&step->nodes);
    }
    free(job->items);
    name_index_clear(&job->index);
}
