#include "lib/waits/wait_graph.h"

#include <stdlib.h>
#include <string.h>

/* One rank's wait, while its operations are gone through. */
struct wait {
    int32_t rank;
    bool is_any, is_alone;
    bool may_end;   /* one of them may be complete or under way, or is unknown */
    bool has_doubt; /* about a send among `receivers` */
    size_t blocked; /* how many */
    enum match best;
    /* Unmatched sends that the MPI may have buffered. If nothing else holds the rank, one does. */
    struct {
        int32_t *items;
        size_t count;
    } receivers;
};

static enum match judge(struct wait_graph *all, const struct operation *operation, bool is_alone,
                        int32_t *awaited)
{
    const struct world *world = &all->world;
    int32_t group = world->group_of[operation->seat];
    if (group == NOBODY)
        return MATCH_UNKNOWN;
    if (operation->kind == OPERATION_COLLECTIVE)
        return collective_match(world, &all->graph, &all->gatherings[group], operation, awaited);
    enum match match = match_of(world, operation, is_alone);
    int32_t senders = world->groups.items[group].other_side;
    if (match < MATCH_DOUBTFUL)
        return match;
    *awaited = operation->peer == ANYONE
                   ? gathering_anyone(world, &all->graph, &all->gatherings[senders], senders)
                   : world_peer_rank(world, operation->seat, operation->peer);
    return *awaited == NOBODY ? MATCH_UNKNOWN : match;
}

static void add_operation(struct wait_graph *all, struct wait *wait,
                          const struct operation *operation)
{
    int32_t awaited = NOBODY;
    enum match match = judge(all, operation, wait->is_alone, &awaited);
    bool may_be_buffered = operation->kind == OPERATION_SEND && !wait->is_alone &&
                           !(call_numbered(operation->call)->traits & SYNCHRONOUS);
    wait->has_doubt |= match == MATCH_DOUBTFUL && may_be_buffered;
    wait->may_end |= match < MATCH_DOUBTFUL;
    enum match telling = may_be_buffered && match == MATCH_NONE ? MATCH_DOUBTFUL : match;
    if (all->blocked_on[wait->rank] == NOBODY || telling > wait->best) {
        all->blocked_on[wait->rank] = (int32_t)(operation - all->world.waits->operations.items);
        wait->best = telling;
    }
    if (match >= MATCH_DOUBTFUL && may_be_buffered) {
        *APPEND(&wait->receivers) = awaited;
    } else if (match >= MATCH_DOUBTFUL) {
        graph_add_edge(&all->graph, (struct edge){awaited, wait->rank, match == MATCH_NONE});
        wait->blocked++;
    }
}

static void add_wait(struct wait_graph *all, int32_t rank, const struct operation *first,
                     const struct operation *end)
{
    const struct world *world = &all->world;
    bool has_unknown = world->waits->waiters.items[world->waiter_of[rank]].unknown_requests;
    int awaited = 0;
    for (const struct operation *operation = first; operation < end; operation++)
        awaited += operation->is_awaited != 0;
    struct wait wait = {rank, world->states[rank] == WAITS_FOR_ANY, .may_end = has_unknown};
    wait.is_alone = wait.is_any || (awaited == 1 && !has_unknown);
    for (const struct operation *operation = first; operation < end; operation++)
        if (operation->is_awaited)
            add_operation(all, &wait, operation);
    if (!wait.blocked && wait.receivers.count) {
        int32_t one_of_them = graph_add_node(&all->graph, NODE_ANY);
        EACH_IN (receiver, &wait.receivers)
            graph_add_edge(&all->graph, (struct edge){*receiver, one_of_them, true});
        graph_add_edge(&all->graph,
                       (struct edge){one_of_them, rank, !wait.may_end && !wait.has_doubt});
    }
    if (wait.is_any && wait.blocked) {
        all->graph.kinds.items[rank] = NODE_ANY;
        if (wait.may_end)
            graph_add_edge(&all->graph, (struct edge){world->size + 1, rank, true});
    }
    all->is_matched[rank] =
        !wait.blocked && !wait.receivers.count && !has_unknown && wait.best != MATCH_UNKNOWN;
    free(wait.receivers.items);
}

struct wait_graph wait_graph_build(const struct waits *waits, const struct ranges *gone)
{
    struct wait_graph all = {.world = world_index(waits, gone)};
    const struct world *world = &all.world;
    size_t size = (size_t)world->size;
    all.gatherings = allocate(world->groups.count * sizeof *all.gatherings);
    all.blocked_on = memset(allocate(size * sizeof(int32_t)), NOBODY, size * sizeof(int32_t));
    all.is_matched = allocate(size * sizeof(bool));
    for (size_t rank = 0; rank < size; rank++)
        graph_add_node(&all.graph, world->states[rank] >= WAITS_FINALISING ? NODE_NEVER : NODE_ALL);
    graph_add_node(&all.graph, NODE_NEVER);
    graph_add_node(&all.graph, NODE_ALL);
    const struct operation *operations = waits->operations.items;
    for (size_t first = 0, end = 0; first < waits->operations.count; first = end) {
        int32_t rank = waits->seats.items[operations[first].seat].rank;
        while (end < waits->operations.count &&
               waits->seats.items[operations[end].seat].rank == rank)
            end++;
        if (rank >= 0 && rank < world->size && world->waiter_of[rank] != NOBODY &&
            (world->states[rank] == WAITS_FOR_ALL || world->states[rank] == WAITS_FOR_ANY))
            add_wait(&all, rank, operations + first, operations + end);
    }
    return all;
}

void wait_graph_clear(struct wait_graph *graph)
{
    for (size_t i = 0; i < graph->world.groups.count; i++)
        free(graph->gatherings[i].absentees);
    free(graph->gatherings);
    free(graph->blocked_on);
    free(graph->is_matched);
    graph_clear(&graph->graph);
    world_clear(&graph->world);
}
