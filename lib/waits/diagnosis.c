#include "lib/waits/diagnosis.h"

#include "lib/waits/wait_graph.h"

#include <stdlib.h>

enum { CIRCLE_SHOWN = 4, RANKS_SHOWN = 16 };

struct inquiry {
    struct wait_graph all;
    const struct world *world;
    bool *is_stuck;        /* by node, on the likeliest reading of what is in doubt */
    struct buckets awaits; /* by node: its edges */
    struct diagnosis *diagnosis;
};

static bool is_waiting(const struct inquiry *inquiry, int32_t node)
{
    const struct world *world = inquiry->world;
    return node < world->size &&
           (world->states[node] == WAITS_FOR_ALL || world->states[node] == WAITS_FOR_ANY);
}

static bool has_state(const struct inquiry *inquiry, int32_t node, enum wait_state state)
{
    return node >= 0 && node < inquiry->world->size && inquiry->world->states[node] == state;
}

static const struct operation *operation_of(const struct inquiry *inquiry, int32_t rank)
{
    int32_t number = inquiry->all.blocked_on[rank];
    return number == NOBODY ? NULL : &inquiry->world->waits->operations.items[number];
}

/* Who holds a stuck node. One that has ended does only if it is needed, or nobody else is left. */
static int32_t holder_of(const struct inquiry *inquiry, int32_t node, int32_t asker)
{
    const struct graph *graph = &inquiry->all.graph;
    bool needs_all = graph->kinds.items[node] == NODE_ALL;
    int32_t holder = NOBODY;
    int best = 0;
    EACH_NUMBER (number, &inquiry->awaits, node) {
        int32_t awaited = graph->edges.items[*number].awaited;
        bool has_ended = graph->kinds.items[awaited] == NODE_NEVER;
        int merit = !inquiry->is_stuck[awaited] ? 0
                    : awaited == asker          ? 1
                    : has_ended == needs_all    ? 3
                                                : 2;
        holder = merit > best ? awaited : holder;
        best = larger(best, merit);
    }
    return holder;
}

/* The same, past the nodes that stand for several ranks. NOBODY for a mismatch. */
static int32_t holding_rank(const struct inquiry *inquiry, int32_t rank)
{
    int32_t node = holder_of(inquiry, rank, NOBODY);
    while (node > inquiry->world->size)
        node = holder_of(inquiry, node, rank);
    return node == inquiry->world->size ? NOBODY : node;
}

static void show(struct inquiry *inquiry, int32_t rank, const struct operation *operation,
                 int32_t waits_for)
{
    struct diagnosis *diagnosis = inquiry->diagnosis;
    EACH_IN (shown, &diagnosis->shown)
        if (shown->rank == rank)
            return;
    int32_t peer =
        operation ? world_peer_rank(inquiry->world, operation->seat, operation->peer) : NOBODY;
    bool is_clear = operation && (peer != NOBODY || operation->peer == ANYONE);
    *APPEND(&diagnosis->shown) = (struct shown_rank){
        rank, is_clear ? operation_text(operation, peer) : text_copy(""),
        waits_for != NOBODY                                   ? waits_for
        : is_clear && operation->kind != OPERATION_COLLECTIVE ? peer
                                                              : NOBODY,
        is_waiting(inquiry, rank)
            ? call_numbered(
                  inquiry->world->waits->waiters.items[inquiry->world->waiter_of[rank]].call)
            : NULL};
}

static bool conclude(struct inquiry *inquiry, const char *reason, char *sentence)
{
    inquiry->diagnosis->reason = reason;
    inquiry->diagnosis->sentence = sentence;
    return true;
}

static bool find_ended(struct inquiry *inquiry, enum wait_state state)
{
    /* A node for many ranks takes long to go through, and many ranks share it. */
    AUTO_FREE bool *is_tried = allocate(inquiry->all.graph.kinds.count);
    for (int32_t rank = 0; rank < inquiry->world->size; rank++) {
        int32_t node = is_waiting(inquiry, rank) && inquiry->is_stuck[rank]
                           ? holder_of(inquiry, rank, NOBODY)
                           : NOBODY;
        if (node == NOBODY || is_tried[node])
            continue;
        is_tried[node] = true;
        int32_t holder = holding_rank(inquiry, rank);
        if (!has_state(inquiry, holder, state))
            continue;
        show(inquiry, rank, operation_of(inquiry, rank), holder);
        ranges_add(&inquiry->diagnosis->awaited, (uint32_t)holder, (uint32_t)holder);
        return conclude(inquiry, REASON_PEER_GONE,
                        text_format("rank %d waits for rank %d, which has %s", rank, holder,
                                    state == WAITS_GONE ? "ended" : "called MPI_Finalize"));
    }
    return false;
}

static char *collective_text(const struct inquiry *inquiry, int32_t seat, uint32_t number)
{
    uint32_t entry = inquiry->world->waits->seats.items[seat].history[number % RECORD_HISTORY];
    const struct call *call = call_numbered(entry >> ROOT_BITS);
    int32_t root = world_peer_rank(inquiry->world, seat, (int32_t)(entry % (1U << ROOT_BITS)) - 1);
    return text_format(
        root == NOBODY ? "rank %d called MPI_%s" : "rank %d called MPI_%s with root %d",
        inquiry->world->waits->seats.items[seat].rank, call ? call->name : "?", root);
}

static bool find_collectives(struct inquiry *inquiry)
{
    for (int32_t rank = 0; rank < inquiry->world->size; rank++) {
        const struct operation *operation = operation_of(inquiry, rank);
        int32_t group = operation ? inquiry->world->group_of[operation->seat] : NOBODY;
        if (group == NOBODY || !inquiry->is_stuck[rank] || operation->kind != OPERATION_COLLECTIVE)
            continue;
        const struct disagreement *found =
            gathering_compare(inquiry->world, &inquiry->all.gatherings[group], group);
        if (!found->number)
            continue;
        AUTO_FREE char *one = collective_text(inquiry, found->seats[0], found->number);
        AUTO_FREE char *other = collective_text(inquiry, found->seats[1], found->number);
        for (size_t i = 0; i < COUNT_OF(found->seats); i++) {
            int32_t party = inquiry->world->waits->seats.items[found->seats[i]].rank;
            show(inquiry, party, operation_of(inquiry, party), NOBODY);
        }
        return conclude(inquiry, REASON_COLLECTIVES,
                        text_format("the ranks' collectives differ: %s where %s", one, other));
    }
    return false;
}

static bool find_tags(struct inquiry *inquiry)
{
    const struct world *world = inquiry->world;
    EACH_IN (receive, &world->waits->operations) {
        int32_t rank = world->waits->seats.items[receive->seat].rank;
        if (!receive->is_awaited || world->group_of[receive->seat] == NOBODY ||
            !inquiry->is_stuck[rank])
            continue;
        const struct channel *sent = near_match_of(world, receive);
        int32_t sender = sent ? world->waits->seats.items[sent->seat].rank : NOBODY;
        if (!sent || !inquiry->is_stuck[sender] || match_of(world, receive, false) < MATCH_DOUBTFUL)
            continue;
        show(inquiry, sender, operation_of(inquiry, sender), NOBODY);
        show(inquiry, rank, receive, sender);
        return conclude(inquiry, REASON_TAGS,
                        text_format("a send and its receive differ in their tags: rank %d sent tag "
                                    "%d, and rank %d waits for tag %d",
                                    sender, sent->tag, rank, receive->tag));
    }
    return false;
}

static bool find_cycle(struct inquiry *inquiry)
{
    AUTO_FREE int32_t *next = allocate((size_t)inquiry->world->size * sizeof *next);
    int32_t rank = 0;
    while (rank < inquiry->world->size && !(is_waiting(inquiry, rank) && inquiry->is_stuck[rank]))
        rank++;
    /* Each entry is one more than the rank that is waited for, so that 0 marks one not yet seen. */
    while (rank != NOBODY && is_waiting(inquiry, rank) && !next[rank]) {
        next[rank] = holding_rank(inquiry, rank) + 1;
        rank = next[rank] - 1;
    }
    if (rank == NOBODY || !is_waiting(inquiry, rank))
        return false;
    char *sentence = text_copy("ranks wait for each other in a circle:");
    int length = 0;
    for (int32_t each = rank; !length || each != rank; each = next[each] - 1)
        if (length++ < CIRCLE_SHOWN) {
            text_append(&sentence, "%s %d for %d", length > 1 ? "," : "", each, next[each] - 1);
            show(inquiry, each, operation_of(inquiry, each), next[each] - 1);
        }
    if (length > CIRCLE_SHOWN)
        text_append(&sentence, ", and so on through %d ranks", length);
    if (length == 1)
        text_replace(&sentence, text_format("rank %d waits for itself", rank));
    return conclude(inquiry, REASON_CYCLE, sentence);
}

static int32_t matched_peer(const struct inquiry *inquiry, int32_t rank)
{
    const struct operation *operation = operation_of(inquiry, rank);
    return inquiry->all.is_matched[rank] && operation && operation->kind != OPERATION_COLLECTIVE
               ? world_peer_rank(inquiry->world, operation->seat, operation->peer)
               : NOBODY;
}

static bool conclude_straggling(struct inquiry *inquiry)
{
    const struct ranges *stragglers = &inquiry->diagnosis->awaited;
    uint64_t count = ranges_size(stragglers);
    return count &&
           conclude(inquiry, REASON_STRAGGLER,
                    count == 1 ? text_format("the others wait for rank %u, which is outside MPI",
                                             stragglers->items->first)
                               : text_format("the others wait for %llu ranks that are outside MPI",
                                             (unsigned long long)count));
}

/* A matched transfer may also need its other rank to be inside MPI. */
static bool find_stragglers(struct inquiry *inquiry)
{
    size_t size = (size_t)inquiry->world->size;
    AUTO_FREE bool *is_awaited = allocate(inquiry->all.graph.kinds.count);
    EACH_IN (edge, &inquiry->all.graph.edges)
        is_awaited[edge->awaited] = true;
    for (size_t rank = 0; rank < size; rank++)
        if (matched_peer(inquiry, (int32_t)rank) != NOBODY)
            is_awaited[matched_peer(inquiry, (int32_t)rank)] = true;
    for (uint32_t rank = 0; rank < size; rank++)
        if (is_awaited[rank] && has_state(inquiry, (int32_t)rank, WAITS_OUTSIDE))
            ranges_add(&inquiry->diagnosis->awaited, rank, rank);
    return conclude_straggling(inquiry);
}

/* MPI_Finalize waits for all ranks. */
static bool find_last_to_finalise(struct inquiry *inquiry)
{
    const struct world *world = inquiry->world;
    bool is_awaited = false;
    for (int32_t rank = 0; rank < world->size; rank++)
        is_awaited |= has_state(inquiry, rank, WAITS_FINALISING);
    for (int32_t rank = 0; is_awaited && rank < world->size; rank++)
        if (has_state(inquiry, rank, WAITS_OUTSIDE))
            ranges_add(&inquiry->diagnosis->awaited, (uint32_t)rank, (uint32_t)rank);
    return conclude_straggling(inquiry);
}

static bool find_transport(struct inquiry *inquiry)
{
    int32_t in_collective = NOBODY;
    for (int32_t rank = 0; rank < inquiry->world->size; rank++) {
        int32_t peer = matched_peer(inquiry, rank);
        const struct operation *operation = operation_of(inquiry, rank);
        if (inquiry->all.is_matched[rank] && operation && operation->kind == OPERATION_COLLECTIVE)
            in_collective = rank;
        if (peer == NOBODY || has_state(inquiry, peer, WAITS_UNKNOWN))
            continue;
        show(inquiry, rank, operation, peer);
        show(inquiry, peer, operation_of(inquiry, peer), NOBODY);
        return conclude(inquiry, REASON_TRANSPORT,
                        text_format("a message between ranks %d and %d has both its send and its "
                                    "receive, and does not arrive",
                                    rank, peer));
    }
    return in_collective != NOBODY &&
           conclude(inquiry, REASON_TRANSPORT,
                    text_copy("all ranks have entered the same collective, and it does not end"));
}

/* In a small job, every message that is waited for is worth showing. */
static void show_others(struct inquiry *inquiry)
{
    for (int pass = 0, count = 0; pass < 2 && count <= RANKS_SHOWN; pass++)
        for (int32_t rank = 0; rank < inquiry->world->size; rank++) {
            const struct operation *operation = operation_of(inquiry, rank);
            if (!operation || operation->kind == OPERATION_COLLECTIVE)
                continue;
            count += !pass;
            if (pass)
                show(inquiry, rank, operation, NOBODY);
        }
}

static void find_proven(struct inquiry *inquiry)
{
    AUTO_FREE bool *is_proven = graph_find_stuck(&inquiry->all.graph, true);
    for (int32_t rank = 0; rank < inquiry->world->size; rank++)
        if (is_proven[rank] && is_waiting(inquiry, rank))
            ranges_add(&inquiry->diagnosis->stuck, (uint32_t)rank, (uint32_t)rank);
    EACH_IN (waiter, &inquiry->world->waits->waiters)
        inquiry->diagnosis->threads_may_call |= (waiter->flags & RECORD_THREADS_MAY_CALL) != 0;
}

struct diagnosis diagnose(const struct waits *waits, const struct ranges *gone)
{
    struct diagnosis diagnosis = {.reason = REASON_UNKNOWN};
    struct inquiry inquiry = {.all = wait_graph_build(waits, gone), .diagnosis = &diagnosis};
    const struct graph *graph = &inquiry.all.graph;
    inquiry.world = &inquiry.all.world;
    find_proven(&inquiry);
    inquiry.is_stuck = graph_find_stuck(graph, false);
    inquiry.awaits = buckets_fill(graph->edges.count ? &graph->edges.items->waiter : NULL,
                                  graph->edges.count, sizeof(struct edge), graph->kinds.count);
    /* A rank that took a wrong turn may go on to MPI_Finalize, so that is seldom the cause. */
    (void)(find_ended(&inquiry, WAITS_GONE) || find_collectives(&inquiry) || find_tags(&inquiry) ||
           find_ended(&inquiry, WAITS_FINALISING) || find_cycle(&inquiry) ||
           find_stragglers(&inquiry) || find_transport(&inquiry) ||
           find_last_to_finalise(&inquiry));
    diagnosis.culprits = diagnosis.shown.count;
    show_others(&inquiry);
    buckets_clear(&inquiry.awaits);
    free(inquiry.is_stuck);
    wait_graph_clear(&inquiry.all);
    return diagnosis;
}

void diagnosis_clear(struct diagnosis *diagnosis)
{
    free(diagnosis->sentence);
    ranges_clear(&diagnosis->stuck);
    ranges_clear(&diagnosis->awaited);
    EACH_IN (shown, &diagnosis->shown)
        free(shown->detail);
    free(diagnosis->shown.items);
}
