#include "daemon/recorder.h"

#include "lib/history/system_log.h"
#include "lib/slurm/nodes.h"
#include "lib/util/deadline.h"
#include "lib/util/process.h"

#include <stdlib.h>

enum { SWEEP_MS = 5000, SAVE_AGAIN_MS = 600000, REPORT_COST_MS = 10000, REPORTS_AT_ONCE = 60 };

static void record(struct recorder *recorder, struct entry *entry, const char *by)
{
    entry->time = time(NULL);
    text_replace(&entry->by, text_copy(by));
    text_replace(&entry->node, text_copy(recorder->node));
    AUTO_FREE char *line = entry_line(entry);
    if (recorder->config->history_syslog)
        system_log_send(SYSTEM_LOG_SOCKET, line);
    history_writer_add(entry_is_roots(entry) ? &recorder->roots : &recorder->users, entry->node,
                       line);
    recorder->written++;
}

static struct open_step *find_step(const struct recorder *recorder, const struct entry *entry)
{
    EACH_IN (step, &recorder->steps)
        if (step->entry.job == entry->job && step->entry.uid == entry->uid &&
            text_equal(step->entry.step, entry->step))
            return step;
    return NULL;
}

static void forget(struct recorder *recorder, struct open_step *step)
{
    if (step->is_saved)
        recorder->save_due = now_ms();
    entry_clear(&step->entry);
    *step = recorder->steps.items[--recorder->steps.count];
}

/* False unless it names a step. */
static bool take_from_root(struct recorder *recorder, struct entry *entry)
{
    entry_make_safe(entry);
    if (!text_empty(entry->node))
        text_replace(&recorder->node, text_copy(entry->node));
    return entry->job && entry->step;
}

void recorder_begin(struct recorder *recorder, struct entry *entry, pid_t pid, uint64_t started)
{
    if (!take_from_root(recorder, entry))
        return;
    struct open_step *step = find_step(recorder, entry);
    if (step)
        forget(recorder, step);
    *APPEND(&recorder->steps) = (struct open_step){*entry, pid, started};
    *entry = (struct entry){0};
}

void recorder_end(struct recorder *recorder, struct entry *entry)
{
    if (!take_from_root(recorder, entry))
        return;
    struct open_step *step = find_step(recorder, entry);
    if (step) {
        entry_add_report(entry, &step->entry.reported);
        forget(recorder, step);
    }
    record(recorder, entry, BY_ROOT);
}

static bool may_report(struct recorder *recorder, uid_t uid)
{
    struct allowance *own = NULL;
    struct allowance *unused = NULL;
    EACH_IN (allowance, &recorder->allowances)
        if (allowance->uid == uid)
            own = allowance;
        else if (deadline_passed(allowance->spent_until))
            unused = allowance;
    if (!own)
        own = unused ? unused : APPEND(&recorder->allowances);
    if (own->uid != uid || deadline_passed(own->spent_until))
        *own = (struct allowance){uid, now_ms()};
    if (own->spent_until + REPORT_COST_MS > deadline_in(REPORTS_AT_ONCE * REPORT_COST_MS))
        return false;
    own->spent_until += REPORT_COST_MS;
    return true;
}

static void record_users_word(struct recorder *recorder, const struct entry *entry)
{
    AUTO_ENTRY struct entry word = {.job = entry->job,
                                    .step = text_copy(entry->step),
                                    .uid = entry->uid,
                                    .end = text_copy(entry->end)};
    entry_add_report(&word, &entry->reported);
    record(recorder, &word, BY_USER);
}

bool recorder_take_report(struct recorder *recorder, struct entry *entry, uid_t uid)
{
    entry_make_safe(entry);
    entry->uid = uid;
    /* What tells of an end is srun's verdict on all nodes, and not part of this node's record. */
    struct open_step *step = entry->end ? NULL : find_step(recorder, entry);
    if (step) {
        entry_add_report(&step->entry, &entry->reported);
        return true;
    }
    if (!entry->job || !entry->step || !may_report(recorder, uid)) {
        recorder->declined++;
        return false;
    }
    record_users_word(recorder, entry);
    return true;
}

/* Most short steps cost no writing. Long ones are saved again, to tell how much time they lost. */
static void save_steps(struct recorder *recorder)
{
    bool is_due = recorder->save_due && deadline_passed(recorder->save_due);
    struct entries steps = {0};
    EACH_IN (step, &recorder->steps) {
        is_due |= !step->is_saved;
        struct entry *entry = APPEND(&steps);
        *entry = step->entry;
        entry->seconds = (int)(time(NULL) - entry->time);
    }
    if (is_due && running_steps_save(&recorder->saved, steps)) {
        recorder->save_due = steps.count ? deadline_in(SAVE_AGAIN_MS) : 0;
        EACH_IN (step, &recorder->steps)
            step->is_saved = true;
    }
    free(steps.items);
}

/* A step is given up only in the second sweep, as its last message may still be queued. */
static void on_sweep(evutil_socket_t unused, short what, void *argument)
{
    struct recorder *recorder = argument;
    for (size_t i = recorder->steps.count; i--;) {
        struct open_step *step = &recorder->steps.items[i];
        if (step->entry.end) {
            record(recorder, &step->entry, BY_ROOT);
            forget(recorder, step);
        } else if (process_started(step->pid) != step->started) {
            step->entry.end = text_copy(END_LOST);
            step->entry.seconds = (int)(time(NULL) - step->entry.time);
        }
    }
    save_steps(recorder);
}

void recorder_open(struct recorder *recorder, struct event_base *events,
                   const struct config *config, const char *state_folder)
{
    *recorder =
        (struct recorder){.config = config,
                          .node = node_own_name(),
                          .sweep = must(event_new(events, -1, EV_PERSIST, on_sweep, recorder))};
    history_writer_open(&recorder->roots, events, config, "", 3);
    history_writer_open(&recorder->users, events, config, ".reported", 1);
    struct entries left = running_steps_open(&recorder->saved, events, state_folder);
    EACH_IN (entry, &left) {
        text_replace(&entry->end, text_copy(END_LOST));
        recorder_end(recorder, entry);
        entry_clear(entry);
    }
    free(left.items);
    struct timeval interval = timeval_of(SWEEP_MS);
    event_add(recorder->sweep, &interval);
}

void recorder_reload(struct recorder *recorder)
{
    history_writer_reload(&recorder->roots);
    history_writer_reload(&recorder->users);
}

void recorder_close(struct recorder *recorder)
{
    event_free(recorder->sweep);
    running_steps_close(&recorder->saved);
    /* The next daemon records these steps' ends, but will not hear again of their launches. */
    EACH_IN (step, &recorder->steps) {
        record_users_word(recorder, &step->entry);
        entry_clear(&step->entry);
    }
    history_writer_close(&recorder->roots);
    history_writer_close(&recorder->users);
    free(recorder->steps.items);
    free(recorder->allowances.items);
    free(recorder->node);
}

json_object *recorder_status(const struct recorder *recorder)
{
    json_object *status = must(json_object_new_object());
    put_text(status, "dir", recorder->config->history_dir);
    put_number(status, "records", recorder->written);
    put_number(status, "dropped", recorder->roots.dropped + recorder->users.dropped);
    put_number(status, "declined", recorder->declined);
    put_text(status, "problem",
             recorder->roots.problem ? recorder->roots.problem : recorder->users.problem);
    return status;
}
