#include "lib/stacks/groups.h"

#include "lib/slurm/nodes.h"

#include <stdlib.h>
#include <string.h>

void groups_add(struct stack_groups *groups, json_object *place, const char *ranks,
                const char *node)
{
    if (!groups->index)
        groups->index = must(json_object_new_object());
    const char *key = object_line(place);
    int64_t at = field_number(groups->index, key, -1);
    if (at < 0) {
        at = (int64_t)groups->count;
        put_number(groups->index, key, at);
        APPEND(groups)->place = json_object_get(place);
    }
    struct stack_group *group = &groups->items[at];
    AUTO_RANGES struct ranges parsed = {0};
    ranges_parse(&parsed, ranks);
    EACH_IN (range, &parsed)
        *APPEND(&group->ranks) = *range;
    if (node &&
        (!group->nodes.count || !text_equal(group->nodes.items[group->nodes.count - 1], node)))
        strings_take(&group->nodes, text_printable(node));
}

void groups_read(struct stack_groups *groups, json_object *snapshot)
{
    EACH_JSON (item, field(snapshot, "groups"))
        if (json_object_is_type(field(item, "place"), json_type_object))
            groups_add(groups, field(item, "place"), field_text(item, "ranks"),
                       field_text(snapshot, "node"));
    if (json_object_is_type(field(snapshot, "sizes"), json_type_object)) {
        json_object_object_foreach (field(snapshot, "sizes"), world, size)
            groups_note_size(groups, world, smaller(json_object_get_int(size), COUNT_LIMIT));
    }
}

void groups_note_size(struct stack_groups *groups, const char *world, int size)
{
    if (!groups->sizes)
        groups->sizes = must(json_object_new_object());
    put_number(groups->sizes, world, larger(size, field_count(groups->sizes, world)));
}

/* mpirun can start ranks through ssh, outside the job, where they cannot be found. */
static void add_missing_of(struct stack_groups *groups, const char *world, uint32_t size)
{
    AUTO_FREE bool *seen = allocate(size);
    EACH_IN (group, groups)
        if (text_equal(field_text(group->place, "world"), world))
            EACH_IN (range, &group->ranks)
                for (uint32_t rank = range->first; rank <= range->last && rank < size; rank++)
                    seen[rank] = true;
    AUTO_RANGES struct ranges missing = {0};
    for (uint32_t rank = 0; rank < size; rank++)
        if (!seen[rank])
            ranges_add(&missing, rank, rank);
    AUTO_FREE char *list = ranges_format(&missing);
    AUTO_JSON json_object *place = json_object_new_object();
    put_text(place, "world", world);
    if (text_equal(world, WORLD_OF_MPIRUN))
        put_text(place, "trouble", "not found: it has exited, or was started outside Slurm");
    else
        put_flag(place, "exited", true);
    if (missing.count)
        groups_add(groups, place, list, NULL);
}

void groups_add_missing(struct stack_groups *groups)
{
    if (!groups->sizes)
        return;
    json_object_object_foreach (groups->sizes, world, size)
        add_missing_of(groups, world, (uint32_t)json_object_get_int(size));
}

static int by_start(const void *a, const void *b)
{
    return compare_numbers(((const struct range *)a)->first, ((const struct range *)b)->first);
}

static int odd_ones_first(const void *left, const void *right)
{
    const struct stack_group *a = left;
    const struct stack_group *b = right;
    const char *worlds[] = {field_text(a->place, "world"), field_text(b->place, "world")};
    int order = strverscmp(worlds[0] ? worlds[0] : "", worlds[1] ? worlds[1] : "");
    if (!order)
        order =
            compare_numbers(field(a->place, "thread") != NULL, field(b->place, "thread") != NULL);
    if (!order)
        order = compare_numbers(ranges_size(&a->ranks), ranges_size(&b->ranks));
    if (!order && a->ranks.count && b->ranks.count)
        order = by_start(a->ranks.items, b->ranks.items);
    return order;
}

/* The lower, the likelier that it holds up the others; collectives wait for everyone. */
static int patience(json_object *place)
{
    static const char *const direct[] = {"MPI_Recv", "MPI_Send",  "MPI_Ssend",  "MPI_Wait",
                                         "MPI_Test", "MPI_Probe", "MPI_Iprobe", "MPI_Mprobe"};
    if (field_flag(place, "exited"))
        return 0;
    if (!field(place, "call"))
        return 1;
    for (size_t i = 0; i < COUNT_OF(direct); i++)
        if (text_starts(field_text(place, "call"), direct[i]))
            return 2;
    return 3;
}

static void mark_awaited(struct stack_group *first, const struct stack_group *end)
{
    struct stack_group *suspect = first;
    int most = 0;
    for (struct stack_group *group = first; group < end && !field(group->place, "thread");
         group++) {
        if (field(group->place, "trouble"))
            return;
        if (patience(group->place) < patience(suspect->place))
            suspect = group;
        most = larger(most, patience(group->place));
    }
    suspect->awaited = most > 1 && patience(suspect->place) < most;
}

void groups_finish(struct stack_groups *groups)
{
    EACH_IN (group, groups) {
        AUTO_RANGES struct ranges pieces = group->ranks;
        group->ranks = (struct ranges){0};
        if (pieces.count)
            qsort(pieces.items, pieces.count, sizeof *pieces.items, by_start);
        ranges_merge(&group->ranks, &pieces);
    }
    release_json(&groups->index);
    if (groups->count)
        qsort(groups->items, groups->count, sizeof *groups->items, odd_ones_first);
    for (size_t first = 0, next = 0; first < groups->count; first = next) {
        const char *world = field_text(groups->items[first].place, "world");
        for (next = first + 1; next < groups->count &&
                               text_equal(field_text(groups->items[next].place, "world"), world);)
            next++;
        mark_awaited(&groups->items[first], &groups->items[next]);
    }
}

void put_groups(json_object *object, const struct stack_groups *groups)
{
    json_object *array = put_array(object, "groups");
    EACH_IN (group, groups) {
        json_object *item = push_object(array);
        AUTO_FREE char *ranks = ranges_format(&group->ranks);
        AUTO_FREE char *nodes = nodes_fold(&group->nodes);
        put_text(item, "ranks", ranks);
        put_text(item, "nodes", nodes);
        put_flag(item, "awaited", group->awaited);
        put(item, "place", json_object_get(group->place));
    }
}

void groups_clear(struct stack_groups *groups)
{
    EACH_IN (group, groups) {
        json_object_put(group->place);
        ranges_clear(&group->ranks);
        strings_clear(&group->nodes);
    }
    free(groups->items);
    json_object_put(groups->index);
    json_object_put(groups->sizes);
    *groups = (struct stack_groups){0};
}
