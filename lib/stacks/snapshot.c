#include "lib/stacks/snapshot.h"

#include <stdlib.h>

static const double BUSY_SHARE = 0.05;

static const struct type WORLD_SIZE_TYPE =
    RECORD(world_size, MEMBER(world_size, world), MEMBER(world_size, ranks));
const struct type WORLD_SIZES_TYPE = LIST_OF(WORLD_SIZE_TYPE);
const struct type SNAPSHOT_TYPE =
    RECORD(snapshot, MEMBER(snapshot, node), MEMBER_OF(snapshot, groups, STACK_GROUPS_TYPE),
           MEMBER_OF(snapshot, sizes, WORLD_SIZES_TYPE), MEMBER(snapshot, sealed),
           MEMBER(snapshot, pause_us), MEMBER(snapshot, signature), MEMBER(snapshot, waiting),
           MEMBER(snapshot, stopped), MEMBER(snapshot, own_work), MEMBER(snapshot, is_moving),
           MEMBER(snapshot, waits), MEMBER(snapshot, traffic), MEMBER(snapshot, adapters),
           MEMBER(snapshot, helpers), MEMBER(snapshot, blind));

void snapshot_clear(struct snapshot *snapshot)
{
    record_clear(&SNAPSHOT_TYPE, snapshot);
}

void snapshots_clear(struct snapshots *snapshots)
{
    list_clear(&(struct type)LIST_OF(SNAPSHOT_TYPE), snapshots);
}

void world_sizes_note(struct world_sizes *sizes, const char *world, int ranks)
{
    EACH_IN (size, sizes)
        if (text_equal(size->world, world)) {
            size->ranks = larger(size->ranks, ranks);
            return;
        }
    if (world && ranks > 0)
        *APPEND(sizes) = (struct world_size){text_copy(world), ranks};
}

void groups_add_missing(struct stack_groups *groups, const struct world_size *size,
                        const char *trouble)
{
    struct range all = {0, (uint32_t)size->ranks - 1};
    AUTO_RANGES struct ranges missing = groups_lack(groups, size->world, &(struct ranges){&all, 1});
    struct place place = {.world = size->world, .trouble = (char *)trouble, .exited = !trouble};
    groups_add(groups, &place, &missing, NULL);
}

struct stack_groups snapshots_merge(const struct snapshots *snapshots, bool complete)
{
    struct stack_groups groups = {0};
    struct world_sizes sizes = {0};
    EACH_IN (snapshot, snapshots) {
        groups_merge(&groups, &snapshot->groups, snapshot->node);
        complete &= !snapshot->sealed;
        EACH_IN (size, &snapshot->sizes)
            world_sizes_note(&sizes, size->world, size->ranks);
    }
    /* mpirun can start ranks through ssh, outside the job, where they cannot be found. */
    if (complete)
        EACH_IN (size, &sizes)
            groups_add_missing(&groups, size,
                               text_equal(size->world, WORLD_OF_MPIRUN)
                                   ? "not found: it has exited, or was started outside Slurm"
                                   : NULL);
    list_clear(&WORLD_SIZES_TYPE, &sizes);
    groups_finish(&groups);
    return groups;
}

bool snapshot_has_moved(const struct snapshot *before, const struct snapshot *after)
{
    return before->is_moving || after->is_moving || before->stopped || after->stopped ||
           before->signature != after->signature || before->traffic != after->traffic;
}

bool snapshot_may_have_thread(const struct snapshot *before, const struct snapshot *after)
{
    return !after->waiting || before->own_work || after->own_work;
}

const char *snapshot_doubt(const struct snapshot *before, const struct snapshot *after,
                           double seconds)
{
    if (after->blind)
        return after->blind;
    /* A thread may have sent and ended since. */
    if (after->own_work || before->own_work)
        return after->own_work ? after->own_work : before->own_work;
    if (after->sealed)
        return "some processes of the job cannot be looked into";
    if ((before->adapters || after->adapters) && !text_equal(before->adapters, after->adapters))
        return "there is RDMA traffic on their nodes, which may be theirs";
    if (after->helpers - before->helpers > BUSY_SHARE * seconds)
        return "other threads of theirs are running";
    return NULL;
}
