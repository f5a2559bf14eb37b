#include "lib/hangs/reason.h"

#include <stdlib.h>

static bool has_rank(const struct ranges *ranks, int rank)
{
    EACH_IN (range, ranks)
        if (range->first <= (uint32_t)rank && (uint32_t)rank <= range->last)
            return true;
    return false;
}

static bool shares_ranks(const struct ranges *ranks, const struct ranges *others)
{
    AUTO_RANGES struct ranges rest = ranges_without(ranks, others);
    return ranges_size(&rest) < ranges_size(ranks);
}

static const char *node_of(const struct node_views *nodes, int rank)
{
    EACH_IN (view, nodes)
        EACH_IN (group, view->groups)
            if (has_rank(&group->ranks, rank))
                return view->node;
    return "?";
}

static void add_with_details(struct stack_groups *groups, const struct stack_group *group,
                             const char *node, const struct diagnosis *diagnosis)
{
    AUTO_RANGES struct ranges detailed = {0};
    EACH_IN (shown, &diagnosis->shown) {
        if (!*shown->detail || !group->place.call || group->place.thread ||
            !has_rank(&group->ranks, shown->rank))
            continue;
        struct place place = group->place;
        struct range rank = {(uint32_t)shown->rank, (uint32_t)shown->rank};
        /* A call that jumps into the library's inner parts leaves no frame of its own. */
        AUTO_FREE char *call = shown->call && text_equal(place.call, UNNAMED_MPI_CALL)
                                   ? text_format("MPI_%s", shown->call->name)
                                   : text_copy(place.call);
        place.call = call;
        place.detail = shown->detail;
        groups_add(groups, &place, &(struct ranges){&rank, 1}, node);
        ranges_merge(&detailed, &(struct ranges){&rank, 1});
    }
    AUTO_RANGES struct ranges rest = ranges_without(&group->ranks, &detailed);
    groups_add(groups, &group->place, &rest, node);
}

static void regroup(struct stack_groups *groups, const struct node_views *nodes,
                    const struct diagnosis *diagnosis)
{
    AUTO_GROUPS struct stack_groups before = *groups;
    *groups = (struct stack_groups){0};
    EACH_IN (view, nodes)
        EACH_IN (group, view->groups)
            add_with_details(groups, group, view->node, diagnosis);
    /* These are ranks that no node has found. */
    EACH_IN (group, &before)
        if (!group->nodes.count)
            groups_add(groups, &group->place, &group->ranks, NULL);
    groups_finish(groups);
    if (diagnosis->sentence)
        EACH_IN (group, groups)
            group->awaited =
                !group->place.thread && shares_ranks(&group->ranks, &diagnosis->awaited);
}

/*
 * A record says "outside" during any call that the probe does not know, and "finalising" also once
 * MPI_Finalize has returned.
 */
static bool stacks_show_stragglers(const struct stack_groups *groups,
                                   const struct diagnosis *diagnosis)
{
    bool someone_waits = false;
    EACH_IN (group, groups) {
        if (!group->place.call || group->place.thread)
            continue;
        if (shares_ranks(&group->ranks, &diagnosis->awaited))
            return false;
        someone_waits = true;
    }
    return someone_waits;
}

static void name_nodes(struct diagnosis *diagnosis, const struct node_views *nodes)
{
    const char *one = node_of(nodes, diagnosis->shown.items[0].rank);
    const char *other = node_of(nodes, diagnosis->shown.items[1].rank);
    if (text_equal(one, other))
        text_append(&diagnosis->sentence, "; both are on %s", one);
    else
        text_append(&diagnosis->sentence, "; suspect the fabric between %s and %s", one, other);
}

struct diagnosis reason_find(const struct node_views *nodes, struct stack_groups *groups)
{
    AUTO_WAITS struct waits waits = {0};
    AUTO_RANGES struct ranges gone = {0};
    EACH_IN (group, groups) {
        if (!text_equal(group->place.world, groups->items->place.world))
            return (struct diagnosis){0};
        if (group->place.exited)
            ranges_merge(&gone, &group->ranks);
    }
    EACH_IN (view, nodes)
        if (view->waits)
            waits_add(&waits, view->waits);
    if (!waits.waiters.count)
        return (struct diagnosis){0};
    struct diagnosis diagnosis = diagnose(&waits, &gone);
    if (text_equal(diagnosis.reason, REASON_STRAGGLER) &&
        !stacks_show_stragglers(groups, &diagnosis)) {
        diagnosis.reason = REASON_UNKNOWN;
        text_replace(&diagnosis.sentence, NULL);
    }
    if (text_equal(diagnosis.reason, REASON_TRANSPORT) && diagnosis.culprits == 2)
        name_nodes(&diagnosis, nodes);
    regroup(groups, nodes, &diagnosis);
    return diagnosis;
}

struct diagnosis reason_in_snapshots(const struct snapshots *snapshots, struct stack_groups *groups)
{
    struct node_views nodes = {0};
    EACH_IN (snapshot, snapshots) {
        if (snapshot->is_moving) {
            free(nodes.items);
            return (struct diagnosis){0};
        }
        *APPEND(&nodes) = (struct node_view){snapshot->node, &snapshot->groups, snapshot->waits};
    }
    struct diagnosis diagnosis = reason_find(&nodes, groups);
    free(nodes.items);
    return diagnosis;
}
