#include "lib/hangs/step_progress.h"

#include "lib/policy/policy.h"
#include "lib/report/ids.h"

enum { JUDGE_EVERY_MS = 100 };

static bool is_still(json_object *word, int seconds)
{
    return field_flag(word, "done") || field_real(word, "still", 0) >= seconds;
}

static bool shows_rank_alive(json_object *message)
{
    EACH_JSON (group, field(message, "groups"))
        if (!field(field(group, "place"), "exited") && !field(field(group, "place"), "trouble"))
            return true;
    return false;
}

void vigil_note(struct vigil *vigil, json_object *message, int seconds, int64_t now)
{
    const char *node = field_text(message, "node");
    if (!vigil->nodes)
        vigil->nodes = must(json_object_new_object());
    json_object *before = field(vigil->nodes, node);
    if (!node || field_flag(before, "done"))
        return;
    /* Ranks that a time limit is ending are shown where they last were. */
    json_object *alive =
        shows_rank_alive(message) ? field(message, "groups") : field(before, "alive");
    put(message, "alive", json_object_get(alive));
    put_number(message, "heard", now);
    vigil->still_nodes += is_still(message, seconds) - is_still(before, seconds);
    put(vigil->nodes, node, json_object_get(message));
}

void vigil_judge(struct vigil *vigil, int nodes, int seconds, int64_t now,
                 struct findings *findings)
{
    if (vigil->still_nodes < nodes || now < vigil->judged + JUDGE_EVERY_MS + nodes)
        return;
    vigil->judged = now;
    AUTO_GROUPS struct stack_groups groups = {0};
    AUTO_FINDINGS struct findings found = {0};
    const char *doubt = NULL;
    json_object_object_foreach (vigil->nodes, node, word) {
        int64_t heard = field_number(word, "heard", 0);
        /* A rank's exit is progress too, and a node that has fallen silent may have moved. */
        if (!*node || (field_flag(word, "done") ? now - heard < seconds * 1000LL
                                                : now - heard > watch_gap_ms(seconds)))
            return;
        doubt = doubt ? doubt : field_text(word, "doubt");
        groups_read(&groups, word);
    }
    groups_finish(&groups);
    hang_judge(&groups, seconds, doubt, &found);
    if (hang_is_news(&vigil->reported, &found))
        findings_take(findings, &found);
}

void vigil_time_limit(const struct vigil *vigil, struct findings *findings)
{
    AUTO_GROUPS struct stack_groups groups = {0};
    if (!vigil->nodes)
        return;
    json_object_object_foreach (vigil->nodes, node, word)
        EACH_JSON (item, field(word, "alive"))
            if (json_object_is_type(field(item, "place"), json_type_object))
                groups_add(&groups, field(item, "place"), field_text(item, "ranks"), node);
    groups_finish(&groups);
    if (groups.count)
        finding_show_groups(finding_add(findings, ID_TIME_LIMIT, SEVERITY_ERROR,
                                        "the time limit ended the step; shortly before, its ranks "
                                        "were here"),
                            &groups);
}

void vigil_clear(struct vigil *vigil)
{
    json_object_put(vigil->nodes);
    strings_clear(&vigil->reported);
}
