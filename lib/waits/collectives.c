#include "lib/waits/collectives.h"

/* How many collectives of one communicator can be under way, or be compared. */
enum { NUMBERS_FOLLOWED = 16 };

static int32_t rank_at(const struct world *world, int32_t group, int32_t place)
{
    int32_t seat = world_seat_at(world, group, place);
    const struct group *members = &world->groups.items[group];
    if (seat != NOBODY)
        return world->waits->seats.items[seat].rank;
    return members->other_side == group ? world_peer_rank(world, members->any_seat, place) : NOBODY;
}

int32_t gathering_anyone(const struct world *world, struct graph *graph,
                         struct gathering *gathering, int32_t group)
{
    int32_t size = world->groups.items[group].size;
    for (int32_t place = 0; !gathering->anyone && place < size; place++)
        if (rank_at(world, group, place) == NOBODY)
            gathering->anyone = NOBODY;
    if (gathering->anyone)
        return gathering->anyone;
    gathering->anyone = graph_add_node(graph, NODE_ANY);
    for (int32_t place = 0; place < size; place++)
        graph_add_edge(graph, (struct edge){rank_at(world, group, place), gathering->anyone, true});
    return gathering->anyone;
}

const struct disagreement *gathering_compare(const struct world *world, struct gathering *gathering,
                                             int32_t group)
{
    struct disagreement *found = &gathering->disagreement;
    struct {
        uint32_t number;
        int32_t seat;
    } first[NUMBERS_FOLLOWED] = {0};
    const struct seat *seats = world->waits->seats.items;
    const struct group *members = &world->groups.items[group];
    for (int32_t place = 0;
         !gathering->is_compared && members->first != NOBODY && place < members->size; place++) {
        int32_t seat = world_seat_at(world, group, place);
        if (seat == NOBODY || !world_is_exact(world, seat))
            continue;
        for (uint32_t number = seats[seat].collectives, back = 0; number && back < RECORD_HISTORY;
             number--, back++) {
            __auto_type other = &first[number % NUMBERS_FOLLOWED];
            if (other->number != number)
                *other = (__typeof__(*other)){number, seat};
            else if (seats[other->seat].history[number % RECORD_HISTORY] !=
                         seats[seat].history[number % RECORD_HISTORY] &&
                     (!found->number || number < found->number))
                *found = (struct disagreement){number, {other->seat, seat}};
        }
    }
    gathering->is_compared = true;
    return found;
}

static void add_absentees(const struct world *world, struct graph *graph, struct absentees *absent,
                          int32_t group)
{
    for (int32_t place = 0; place < world->groups.items[group].size; place++) {
        int32_t seat = world_seat_at(world, group, place);
        int32_t rank = rank_at(world, group, place);
        if (seat != NOBODY && world->waits->seats.items[seat].collectives >= absent->number)
            continue;
        /* A finalising rank whose calls were missed may have made this one. */
        bool is_counted = seat != NOBODY && (world->states[rank] != WAITS_FINALISING ||
                                             !(world_flags(world, seat) & RECORD_UNRELIABLE));
        if (rank == NOBODY || (!is_counted && world->states[rank] != WAITS_GONE)) {
            absent->are_known = false;
            continue;
        }
        absent->all = absent->all ? absent->all : graph_add_node(graph, NODE_ALL);
        absent->any = absent->any ? absent->any : graph_add_node(graph, NODE_ANY);
        graph_add_edge(graph, (struct edge){rank, absent->all, true});
        graph_add_edge(graph, (struct edge){rank, absent->any, true});
    }
}

static const struct absentees *absentees_of(const struct world *world, struct graph *graph,
                                            struct gathering *gathering, int32_t group,
                                            uint32_t number)
{
    if (!gathering->absentees)
        gathering->absentees = allocate(NUMBERS_FOLLOWED * sizeof *gathering->absentees);
    struct absentees *absent = &gathering->absentees[number % NUMBERS_FOLLOWED];
    if (absent->number)
        return absent->number == number ? absent : NULL;
    *absent = (struct absentees){number, .are_known = true};
    add_absentees(world, graph, absent, group);
    int32_t other_side = world->groups.items[group].other_side;
    absent->are_known &= other_side != NOBODY;
    if (other_side != group && other_side != NOBODY)
        add_absentees(world, graph, absent, other_side);
    return absent;
}

enum match collective_match(const struct world *world, struct graph *graph,
                            struct gathering *gathering, const struct operation *operation,
                            int32_t *awaited)
{
    const struct seat *seat = &world->waits->seats.items[operation->seat];
    int32_t group = world->group_of[operation->seat];
    if (!operation->number)
        return MATCH_UNKNOWN;
    uint32_t mismatch = gathering_compare(world, gathering, group)->number;
    const struct absentees *absent =
        absentees_of(world, graph, gathering, group, operation->number);
    /* A rank can pass a mismatch, and one of empty messages may even do no harm. */
    if (mismatch && mismatch <= operation->number &&
        (mismatch == operation->number || (absent && !absent->all))) {
        *awaited = world->size;
        return mismatch == operation->number ? MATCH_NONE : MATCH_DOUBTFUL;
    }
    if (!absent || !absent->all)
        return absent && absent->are_known ? MATCH_OPEN : MATCH_UNKNOWN;
    unsigned traits = call_numbered(operation->call)->traits;
    bool is_root = operation->peer == seat->place;
    int32_t root = world_peer_seat(world, operation->seat, operation->peer);
    *awaited = absent->all;
    /* On an intercommunicator, even a barrier waits for the other side only. */
    if (!seat->side && ((traits & NEEDS_ALL) || ((traits & ROOT_NEEDS_ALL) && is_root)))
        return MATCH_NONE;
    if (!seat->side && (traits & NEEDS_ROOT) && root != NOBODY &&
        world->waits->seats.items[root].collectives < operation->number) {
        *awaited = world->waits->seats.items[root].rank;
        return MATCH_NONE;
    }
    *awaited = absent->any;
    return absent->are_known ? MATCH_DOUBTFUL : MATCH_UNKNOWN;
}
