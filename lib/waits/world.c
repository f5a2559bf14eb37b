#include "lib/waits/world.h"

#include <stdlib.h>
#include <string.h>

struct group_table {
    int32_t *slots; /* one more than a group's number */
    size_t size;
};

static int32_t *nobodies(size_t count)
{
    return memset(allocate(count * sizeof(int32_t)), NOBODY, count * sizeof(int32_t));
}

static bool is_rank(int32_t rank)
{
    return rank >= 0 && rank < COUNT_LIMIT;
}

static void index_ranks(struct world *world, const struct ranges *gone)
{
    const struct waits *waits = world->waits;
    /* A rank's number is its own word, so one far beyond all that were told of is left out. */
    uint64_t most = 16 * (waits->waiters.count + ranges_size(gone)) + 4096;
    EACH_IN (waiter, &waits->waiters)
        if (is_rank(waiter->rank) && (uint64_t)waiter->rank < most)
            world->size = larger(world->size, waiter->rank + 1);
    EACH_IN (range, gone)
        world->size =
            range->last < COUNT_LIMIT ? larger(world->size, (int)range->last + 1) : world->size;
    world->waiter_of = nobodies((size_t)world->size);
    world->states = allocate((size_t)world->size);
    EACH_IN (range, gone)
        if (range->last < COUNT_LIMIT)
            memset(world->states + range->first, WAITS_GONE, range->last - range->first + 1);
    EACH_IN (waiter, &waits->waiters) {
        if (waiter->rank < 0 || waiter->rank >= world->size)
            continue;
        /* Two that claim one rank are of different worlds. */
        bool is_sound = world->waiter_of[waiter->rank] == NOBODY && waiter->state >= 0 &&
                        waiter->state < WAIT_STATES;
        world->waiter_of[waiter->rank] = (int32_t)(waiter - waits->waiters.items);
        world->states[waiter->rank] = is_sound ? (uint8_t)waiter->state : WAITS_UNKNOWN;
    }
}

static int32_t *slot_for(const struct world *world, const struct group_table *table,
                         const struct seat *seat, int32_t side)
{
    size_t at = (seat->id[0] * (size_t)0x9e3779b1 + seat->id[1] + (uint32_t)side) % table->size;
    for (;; at = (at + 1) % table->size) {
        if (!table->slots[at])
            return &table->slots[at];
        const struct seat *known =
            &world->waits->seats.items[world->groups.items[table->slots[at] - 1].any_seat];
        if (known->id[0] == seat->id[0] && known->id[1] == seat->id[1] && known->side == side)
            return &table->slots[at];
    }
}

static void find_groups(struct world *world)
{
    const struct waits *waits = world->waits;
    AUTO_FREE int32_t *slots = allocate((2 * waits->seats.count + 1) * sizeof *slots);
    const struct group_table table = {slots, 2 * waits->seats.count + 1};
    world->group_of = nobodies(waits->seats.count);
    EACH_IN (seat, &waits->seats) {
        int32_t number = (int32_t)(seat - waits->seats.items);
        if (seat->rank < 0 || seat->rank >= world->size || world->waiter_of[seat->rank] == NOBODY ||
            !is_rank(seat->size) || seat->side < 0 || seat->side > 2)
            continue;
        int32_t *slot = slot_for(world, &table, seat, seat->side);
        if (!*slot) {
            *APPEND(&world->groups) = (struct group){number, seat->size};
            *slot = (int32_t)world->groups.count;
        }
        world->group_of[number] = *slot - 1;
    }
    EACH_IN (group, &world->groups) {
        const struct seat *seat = &waits->seats.items[group->any_seat];
        group->other_side = *slot_for(world, &table, seat, seat->side ? 3 - seat->side : 0) - 1;
    }
}

/* The sizes are the ranks' word, so the room for them is bounded by what was really sent. */
static void place_seats(struct world *world)
{
    const struct waits *waits = world->waits;
    size_t room = 2 * waits->seats.count + 4 * (size_t)world->size + 1024;
    size_t used = 0;
    EACH_IN (group, &world->groups) {
        bool fits = used + (size_t)group->size <= room;
        group->first = fits ? (int32_t)used : NOBODY;
        used += fits ? (size_t)group->size : 0;
    }
    world->seat_at = nobodies(used);
    EACH_IN (seat, &waits->seats) {
        int32_t number = (int32_t)(seat - waits->seats.items);
        struct group *group =
            world->group_of[number] < 0 ? NULL : &world->groups.items[world->group_of[number]];
        if (!group || group->first == NOBODY || seat->place < 0 || seat->place >= group->size ||
            world->seat_at[group->first + seat->place] != NOBODY) {
            world->group_of[number] = NOBODY;
            continue;
        }
        world->seat_at[group->first + seat->place] = number;
        group->seated++;
        group->is_inexact |= seat->is_partial || !world_is_exact(world, number);
    }
    EACH_IN (group, &world->groups)
        group->is_inexact |= group->seated < group->size;
}

struct world world_index(const struct waits *waits, const struct ranges *gone)
{
    struct world world = {.waits = waits};
    size_t seats = waits->seats.count;
    index_ranks(&world, gone);
    find_groups(&world);
    place_seats(&world);
    world.operations = buckets_fill(waits->operations.items, waits->operations.count,
                                    sizeof(struct operation), seats);
    world.channels =
        buckets_fill(waits->channels.items, waits->channels.count, sizeof(struct channel), seats);
    AUTO_FREE int32_t *receivers = allocate(waits->channels.count * sizeof *receivers);
    world.sent_to = allocate(seats * sizeof *world.sent_to);
    EACH_IN (channel, &waits->channels) {
        int32_t receiver =
            channel->sent ? world_peer_seat(&world, channel->seat, channel->peer) : NOBODY;
        receivers[channel - waits->channels.items] = receiver;
        if (receiver != NOBODY)
            world.sent_to[receiver] += channel->sent;
    }
    world.incoming = buckets_fill(receivers, waits->channels.count, sizeof *receivers, seats);
    return world;
}

int32_t world_seat_at(const struct world *world, int32_t group, int32_t place)
{
    const struct group *members = group == NOBODY ? NULL : &world->groups.items[group];
    return members && members->first != NOBODY && place >= 0 && place < members->size
               ? world->seat_at[members->first + place]
               : NOBODY;
}

int32_t world_peer_seat(const struct world *world, int32_t seat, int32_t peer)
{
    int32_t group = world->group_of[seat];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a seat's group is in the list. */
    int32_t peers = group == NOBODY ? NOBODY : world->groups.items[group].other_side;
    return world_seat_at(world, peers, peer);
}

int32_t world_peer_rank(const struct world *world, int32_t seat, int32_t peer)
{
    const struct seat *seats = world->waits->seats.items;
    int32_t other = world_peer_seat(world, seat, peer);
    bool is_world = seats[seat].id[0] == WORLD_ID && !seats[seat].id[1];
    return other != NOBODY                               ? seats[other].rank
           : is_world && peer >= 0 && peer < world->size ? peer
                                                         : NOBODY;
}

int32_t world_flags(const struct world *world, int32_t seat)
{
    int32_t waiter = world->waiter_of[world->waits->seats.items[seat].rank];
    return world->waits->waiters.items[waiter].flags;
}

bool world_is_exact(const struct world *world, int32_t seat)
{
    return !(world_flags(world, seat) & (RECORD_UNRELIABLE | RECORD_INEXACT));
}

void world_clear(struct world *world)
{
    free(world->waiter_of);
    free(world->states);
    free(world->groups.items);
    free(world->group_of);
    free(world->seat_at);
    free(world->sent_to);
    buckets_clear(&world->operations);
    buckets_clear(&world->channels);
    buckets_clear(&world->incoming);
}
