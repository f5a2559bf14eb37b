#include "lib/waits/matching.h"

static bool fits(int32_t pattern, int32_t value)
{
    return pattern == ANYONE || pattern == value;
}

static bool is_wildcard(int32_t peer, int32_t tag)
{
    return peer == ANYONE || tag == ANY_TAG;
}

static const struct channel *channel_of(const struct world *world, int32_t seat, int32_t peer,
                                        int32_t tag)
{
    EACH_NUMBER (number, &world->channels, seat) {
        const struct channel *channel = &world->waits->channels.items[*number];
        if (channel->peer == peer && channel->tag == tag)
            return channel;
    }
    return NULL;
}

static int32_t place_of(const struct world *world, int32_t seat)
{
    return world->waits->seats.items[seat].place;
}

/* A plain probe leaves the message where it is. */
static bool takes_message(const struct operation *operation)
{
    const struct call *call = call_numbered(operation->call);
    return operation->kind == OPERATION_RECEIVE &&
           (call->style != CALL_PROBE || (call->traits & TAKES));
}

static bool has_open_receive(const struct world *world, int32_t seat, int32_t peer, int32_t tag)
{
    EACH_NUMBER (number, &world->operations, seat) {
        const struct operation *open = &world->waits->operations.items[*number];
        if (takes_message(open) && fits(open->peer, peer) && fits(open->tag, tag))
            return true;
    }
    return false;
}

static bool has_open_send(const struct world *world, int32_t seat, int32_t peer, int32_t tag)
{
    EACH_NUMBER (number, &world->operations, seat) {
        const struct operation *open = &world->waits->operations.items[*number];
        if (open->kind == OPERATION_SEND && open->peer == peer && fits(tag, open->tag))
            return true;
    }
    return false;
}

/* How many receives have returned: those that name this peer and tag, or all if `channel` is NULL.
 */
static int64_t receives_closed(const struct world *world, int32_t seat,
                               const struct channel *channel)
{
    int64_t count = channel ? channel->posted : 0;
    if (!channel)
        EACH_NUMBER (number, &world->channels, seat)
            count += world->waits->channels.items[*number].posted;
    EACH_NUMBER (number, &world->operations, seat) {
        const struct operation *open = &world->waits->operations.items[*number];
        count -= takes_message(open) &&
                 (!channel || (open->peer == channel->peer && open->tag == channel->tag));
    }
    return count;
}

/* How many wildcard receives could have taken such a message, but for those of this very pattern.
 */
static int64_t wildcards_used(const struct world *world, int32_t seat, int32_t peer, int32_t tag)
{
    int64_t count = 0;
    EACH_NUMBER (number, &world->channels, seat) {
        const struct channel *channel = &world->waits->channels.items[*number];
        if (is_wildcard(channel->peer, channel->tag) &&
            (channel->peer != peer || channel->tag != tag) &&
            (fits(channel->peer, peer) || peer == ANYONE) &&
            (fits(channel->tag, tag) || tag == ANY_TAG))
            count += channel->posted;
    }
    return count;
}

struct supply {
    int64_t
        fitting; /* messages that the receive could get, less those known to have gone elsewhere */
    bool is_open;
};

static void add_supply(struct supply *supply, const struct world *world,
                       const struct operation *receive, const struct channel *sent)
{
    int32_t sender = place_of(world, sent->seat);
    if (!fits(receive->tag, sent->tag))
        return;
    const struct channel *own = is_wildcard(receive->peer, receive->tag)
                                    ? channel_of(world, receive->seat, sender, sent->tag)
                                    : NULL;
    supply->fitting += sent->sent - (own ? receives_closed(world, receive->seat, own) : 0);
}

static struct supply supply_for(const struct world *world, const struct operation *receive,
                                int32_t sender)
{
    struct supply supply = {0};
    int32_t place = place_of(world, receive->seat);
    const struct channel *channels = world->waits->channels.items;
    if (sender != NOBODY) {
        EACH_NUMBER (number, &world->channels, sender)
            if (channels[*number].peer == place)
                add_supply(&supply, world, receive, &channels[*number]);
        supply.is_open = has_open_send(world, sender, place, receive->tag);
        return supply;
    }
    EACH_NUMBER (number, &world->incoming, receive->seat) {
        add_supply(&supply, world, receive, &channels[*number]);
        supply.is_open |= has_open_send(world, channels[*number].seat, place, receive->tag);
    }
    return supply;
}

static bool has_received_all(const struct world *world, int32_t seat)
{
    int32_t senders = world->groups.items[world->group_of[seat]].other_side;
    if (senders == NOBODY || world->groups.items[senders].is_inexact ||
        world->waits->seats.items[seat].is_partial)
        return false;
    return world->sent_to[seat] <= receives_closed(world, seat, NULL);
}

/* The nth receive of a channel needs an nth send, as messages do not overtake. */
static enum match match_receive(const struct world *world, const struct operation *receive,
                                int32_t sender)
{
    const struct seat *seats = world->waits->seats.items;
    int32_t senders = world->groups.items[world->group_of[receive->seat]].other_side;
    if (senders == NOBODY)
        return MATCH_UNKNOWN;
    bool is_counted = receive->number && world_is_exact(world, receive->seat);
    bool is_exact =
        is_counted &&
        (sender == NOBODY
             ? !world->groups.items[senders].is_inexact
             : world_is_exact(world, sender) &&
                   (!seats[sender].is_partial ||
                    (receive->tag != ANY_TAG &&
                     channel_of(world, sender, place_of(world, receive->seat), receive->tag))));
    struct supply supply = supply_for(world, receive, sender);
    if (!is_exact)
        return supply.is_open                                    ? MATCH_OPEN
               : is_counted && supply.fitting >= receive->number ? MATCH_CLOSED
                                                                 : MATCH_DOUBTFUL;
    if (supply.fitting < receive->number)
        return MATCH_NONE;
    if (!wildcards_used(world, receive->seat, receive->peer, receive->tag))
        return supply.is_open ? MATCH_OPEN : MATCH_CLOSED;
    if (has_received_all(world, receive->seat))
        return MATCH_NONE;
    return supply.is_open ? MATCH_OPEN : MATCH_DOUBTFUL;
}

static enum match match_send(const struct world *world, const struct operation *send,
                             int32_t receiver)
{
    int32_t place = place_of(world, send->seat);
    const struct channel *posted = channel_of(world, receiver, place, send->tag);
    bool is_counted =
        send->number && world_is_exact(world, send->seat) && world_is_exact(world, receiver);
    int64_t wildcards = wildcards_used(world, receiver, place, send->tag);
    bool is_open = has_open_receive(world, receiver, place, send->tag);
    if (is_counted && posted && posted->posted >= send->number)
        return is_open ? MATCH_OPEN : MATCH_CLOSED;
    if (is_open && (wildcards || !is_counted || world->waits->seats.items[receiver].is_partial))
        return MATCH_OPEN;
    if (!is_counted || (!posted && world->waits->seats.items[receiver].is_partial))
        return MATCH_DOUBTFUL;
    if ((posted ? posted->posted : 0) + wildcards < send->number)
        return MATCH_NONE;
    /* A send that has not returned may have been received all the same. */
    return has_received_all(world, receiver) ? MATCH_CLOSED : MATCH_DOUBTFUL;
}

enum match match_of(const struct world *world, const struct operation *operation, bool is_alone)
{
    int32_t other = world_peer_seat(world, operation->seat, operation->peer);
    int32_t rank = world_peer_rank(world, operation->seat, operation->peer);
    if (world->group_of[operation->seat] == NOBODY)
        return MATCH_UNKNOWN;
    if (rank != NOBODY && world->states[rank] == WAITS_GONE && (is_alone || other == NOBODY))
        return is_alone ? MATCH_NONE : MATCH_DOUBTFUL;
    if (other == NOBODY && (operation->peer != ANYONE || operation->kind == OPERATION_SEND))
        return MATCH_UNKNOWN;
    return operation->kind == OPERATION_SEND ? match_send(world, operation, other)
                                             : match_receive(world, operation, other);
}

const struct channel *near_match_of(const struct world *world, const struct operation *receive)
{
    if (receive->kind != OPERATION_RECEIVE || receive->tag == ANY_TAG)
        return NULL;
    EACH_NUMBER (number, &world->incoming, receive->seat) {
        const struct channel *sent = &world->waits->channels.items[*number];
        int32_t sender = place_of(world, sent->seat);
        if (!fits(receive->peer, sender) || sent->tag == receive->tag)
            continue;
        const struct channel *own = channel_of(world, receive->seat, sender, sent->tag);
        bool is_unknown = !own && world->waits->seats.items[receive->seat].is_partial;
        if (!is_unknown && sent->sent > (own ? own->posted : 0) &&
            (!wildcards_used(world, receive->seat, sender, sent->tag) ||
             has_open_send(world, sent->seat, sent->peer, sent->tag)))
            return sent;
    }
    return NULL;
}
