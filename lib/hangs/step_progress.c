#include "lib/hangs/step_progress.h"

#include "lib/hangs/reason.h"

#include <stdlib.h>

enum { JUDGE_EVERY_MS = 100 };

static bool is_still(const struct watch_report *report, int seconds)
{
    return report->done || report->still >= seconds;
}

static bool moves(const struct watch_report *report)
{
    return report->is_moving && !report->has_stopped;
}

static bool tells_where(const struct watch_report *report)
{
    EACH_IN (group, &report->groups)
        if (!group->place.exited && !group->place.trouble)
            return true;
    return report->is_moving;
}

void progress_note(struct step_progress *progress, const struct watch_report *report, int seconds,
                   int64_t now)
{
    if (text_empty(report->node))
        return;
    AUTO_FREE char *sender = text_format("%s %s", report->node, report->step ? report->step : "");
    size_t place = name_index_place(&progress->index, sender, progress->count);
    struct node_progress *node =
        place < progress->count ? &progress->items[place] : APPEND(progress);
    if (node->latest.done)
        return;
    /* Ranks that a time limit is ending are shown where they last were. */
    if (tells_where(&node->latest) && !tells_where(report)) {
        groups_clear(&node->last_alive);
        groups_merge(&node->last_alive, &node->latest.groups, NULL);
    }
    progress->still_nodes += is_still(report, seconds) - is_still(&node->latest, seconds);
    progress->moving_nodes += moves(report) - moves(&node->latest);
    watch_report_clear(&node->latest);
    record_copy(&watch_report_type, &node->latest, report);
    node->heard = now;
}

static bool is_present(const struct node_progress *node, int seconds, int64_t now)
{
    return !node->latest.done && now - node->heard <= watch_gap_ms(seconds);
}

/* A rank's exit is progress too, and a node that has fallen silent may have moved. */
static bool news_is_fresh(const struct step_progress *progress, int seconds, int64_t now)
{
    EACH_IN (node, progress)
        if (node->latest.done ? now - node->heard < seconds * 1000LL
                              : now - node->heard > watch_gap_ms(seconds))
            return false;
    return true;
}

void progress_forget_absent(struct step_progress *progress, int seconds, int64_t now)
{
    struct step_progress present = {.judged = progress->judged};
    bool all_are = true;
    EACH_IN (node, progress)
        all_are &= is_present(node, seconds, now);
    if (all_are)
        return;
    EACH_IN (node, progress)
        if (is_present(node, seconds, now))
            progress_note(&present, &node->latest, seconds, node->heard);
    /* Once a launch is over, the next may hang in the same way. */
    if (present.count)
        record_copy(&STRINGS_TYPE, &present.reported, &progress->reported);
    progress_clear(progress);
    *progress = present;
}

/* Returns a doubt if there are more ranks than the worlds hold. */
static const char *add_unseen(struct stack_groups *groups, const struct step_progress *progress)
{
    struct world_sizes sizes = {0};
    int64_t spare = 0;
    EACH_IN (node, progress) {
        EACH_IN (size, &node->latest.sizes)
            world_sizes_note(&sizes, size->world, size->ranks);
        EACH_IN (group, &node->latest.groups)
            spare -= (int64_t)ranges_size(&group->ranks);
    }
    EACH_IN (size, &sizes) {
        spare += size->ranks;
        groups_add_missing(groups, size,
                           "not seen: it has exited, has not started MPI, or cannot see mpi-diag");
    }
    bool overlap = sizes.count && spare < 0;
    list_clear(&WORLD_SIZES_TYPE, &sizes);
    return overlap ? "several launches run at once" : NULL;
}

/* A short period is less than the gap, in which one node may have moved while another stood. */
static bool stood_together(const struct step_progress *progress, int seconds)
{
    int64_t from = INT64_MIN;
    int64_t until = INT64_MAX;
    EACH_IN (node, progress) {
        int64_t since =
            node->heard - (node->latest.done ? 0 : (int64_t)(node->latest.still * 1000));
        from = since > from ? since : from;
        until = node->heard < until && !node->latest.done ? node->heard : until;
    }
    return until >= from + seconds * 500LL;
}

void progress_judge(struct step_progress *progress, int nodes, int seconds, int64_t now,
                    struct findings *findings)
{
    if (progress->still_nodes < nodes || hang_was_reported(&progress->reported) ||
        now < progress->judged + JUDGE_EVERY_MS + nodes)
        return;
    progress->judged = now;
    if (!news_is_fresh(progress, seconds, now) || !stood_together(progress, seconds))
        return;
    AUTO_GROUPS struct stack_groups groups = {0};
    AUTO_FINDINGS struct findings found = {0};
    struct hang_signs signs = {0};
    struct node_views views = {0};
    EACH_IN (node, progress) {
        const struct watch_report *report = &node->latest;
        signs.doubt = signs.doubt ? signs.doubt : report->doubt;
        signs.may_have_thread |= report->may_have_thread;
        groups_merge(&groups, &report->groups, report->node);
        *APPEND(&views) = (struct node_view){report->node, &report->groups, report->waits};
    }
    const char *overlap = add_unseen(&groups, progress);
    groups_finish(&groups);
    if (overlap)
        signs.doubt = overlap;
    else
        signs.diagnosis = reason_find(&views, &groups);
    hang_judge(&groups, seconds, &signs, &found);
    if (hang_is_news(&progress->reported, &found))
        findings_take(findings, &found);
    diagnosis_clear(&signs.diagnosis);
    free(views.items);
}

struct stack_groups progress_last_seen(const struct step_progress *progress)
{
    struct stack_groups groups = {0};
    EACH_IN (node, progress)
        groups_merge(&groups, tells_where(&node->latest) ? &node->latest.groups : &node->last_alive,
                     node->latest.node);
    groups_finish(&groups);
    return groups;
}

void progress_clear(struct step_progress *progress)
{
    EACH_IN (node, progress) {
        watch_report_clear(&node->latest);
        groups_clear(&node->last_alive);
    }
    free(progress->items);
    name_index_clear(&progress->index);
    strings_clear(&progress->reported);
}
