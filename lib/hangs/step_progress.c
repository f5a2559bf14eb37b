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

static bool shows_rank_alive(const struct watch_report *report)
{
    EACH_IN (group, &report->groups)
        if (!group->place.exited && !group->place.trouble)
            return true;
    return false;
}

void progress_note(struct step_progress *progress, const struct watch_report *report, int seconds,
                   int64_t now)
{
    if (text_empty(report->node))
        return;
    size_t place = name_index_place(&progress->index, report->node, progress->count);
    struct node_progress *node =
        place < progress->count ? &progress->items[place] : APPEND(progress);
    if (node->latest.done)
        return;
    /* Ranks that a time limit is ending are shown where they last were. */
    if (shows_rank_alive(report) || report->is_moving) {
        groups_clear(&node->last_alive);
        groups_merge(&node->last_alive, &report->groups, NULL);
    }
    progress->still_nodes += is_still(report, seconds) - is_still(&node->latest, seconds);
    progress->moving_nodes += moves(report) - moves(&node->latest);
    watch_report_clear(&node->latest);
    record_copy(&watch_report_type, &node->latest, report);
    node->heard = now;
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

void progress_judge(struct step_progress *progress, int nodes, int seconds, int64_t now,
                    struct findings *findings)
{
    if (progress->still_nodes < nodes || now < progress->judged + JUDGE_EVERY_MS + nodes)
        return;
    progress->judged = now;
    if (!news_is_fresh(progress, seconds, now))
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
    groups_finish(&groups);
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
        groups_merge(&groups, &node->last_alive, node->latest.node);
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
