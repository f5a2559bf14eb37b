/* Where one node's ranks are at one moment, and the signs of their traffic. */
#pragma once

#include "lib/stacks/groups.h"

struct world_size {
    char *world;
    int ranks;
};

struct world_sizes {
    struct world_size *items;
    size_t count;
};
extern const struct type WORLD_SIZES_TYPE;

struct snapshot {
    char *node;
    struct stack_groups groups;
    struct world_sizes sizes;
    int sealed;        /* processes that may be ranks, but cannot be looked into */
    int64_t pause_us;  /* the longest */
    int64_t signature; /* differs if a rank has changed its MPI call */
    bool waiting;      /* every rank is inside MPI */
    bool stopped;      /* some rank is suspended, or too busy to be read */
    char *own_work;    /* why a rank may be working all the same, or NULL */
    /* From the ranks' records, if they have any. */
    bool is_moving;
    char *waits; /* if not */
    /* From traffic_read. */
    int64_t traffic; /* equal in two snapshots only if nothing that can be seen was sent */
    char *adapters;  /* the same for the node's RDMA ports, if a rank has one open */
    double helpers;  /* the CPU time of the ranks' other threads, in seconds */
    char *blind;     /* what traffic cannot be seen, or NULL */
};
extern const struct type SNAPSHOT_TYPE;

struct snapshots {
    struct snapshot *items;
    size_t count;
};

void snapshot_clear(struct snapshot *snapshot);
void snapshots_clear(struct snapshots *snapshots);
void world_sizes_note(struct world_sizes *sizes, const char *world, int ranks);
/* Adds the world's ranks that are in no group; with no `trouble`, as having exited. */
void groups_add_missing(struct stack_groups *groups, const struct world_size *size,
                        const char *trouble);
/* If they are `complete`, with one of each node, ranks that none of them has are added as gone. */
struct stack_groups snapshots_merge(const struct snapshots *snapshots, bool complete);

/* These compare two snapshots of one node that have their traffic, taken `seconds` apart. */
bool snapshot_has_moved(const struct snapshot *before, const struct snapshot *after);
/* Whether a rank may have another thread of the program's own. */
bool snapshot_may_have_thread(const struct snapshot *before, const struct snapshot *after);
/* What progress could have been missed between them, or NULL. */
const char *snapshot_doubt(const struct snapshot *before, const struct snapshot *after,
                           double seconds);
