/* All ranks' waits, indexed: who sits where in which communicator, and what each has sent whom. */
#pragma once

#include "lib/util/ranges.h"
#include "lib/waits/buckets.h"
#include "lib/waits/waits.h"

enum { NOBODY = -1 };

/* A communicator, or one side of an intercommunicator. */
struct group {
    int32_t any_seat, size;
    int32_t first;      /* its places start here in `seat_at`; NOBODY if there was no room */
    int32_t other_side; /* the group that its peers are in: itself, or NOBODY */
    int32_t seated;
    bool is_inexact; /* some member's counts are not all known */
};

struct world {
    const struct waits *waits;
    int32_t size;
    int32_t *waiter_of; /* by rank, or NOBODY */
    uint8_t *states;    /* by rank */
    struct {
        struct group *items;
        size_t count;
    } groups;
    int32_t *group_of; /* by seat; NOBODY for one that makes no sense */
    int32_t *seat_at;
    int64_t *sent_to;                              /* by seat: how many messages */
    struct buckets operations, channels, incoming; /* by seat; the last are channels to it */
};

/* `gone` are ranks that have ended and left no record. */
struct world world_index(const struct waits *waits, const struct ranges *gone);
int32_t world_seat_at(const struct world *world, int32_t group, int32_t place);
/* These are for a peer, or a root, as the rank in `seat` numbers it. NOBODY where unknown. */
int32_t world_peer_seat(const struct world *world, int32_t seat, int32_t peer);
int32_t world_peer_rank(const struct world *world, int32_t seat, int32_t peer);
/* Those of the record of the rank in `seat`. */
int32_t world_flags(const struct world *world, int32_t seat);
/* Whether that rank's counts and open requests can be relied on, as far as they are told. */
bool world_is_exact(const struct world *world, int32_t seat);
void world_clear(struct world *world);
