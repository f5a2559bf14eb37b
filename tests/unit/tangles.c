/* The random programs that the cluster's tests run, played here against the graph alone. */
#include "lib/waits/diagnosis.h"
#include "tests/programs/tangle.h"
#include "tests/unit/call_named.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { SEEDS = 12, MOST_RANKS = 6, WAITANY = 1 };

struct player {
    struct script script;
    int next;
    bool has_begun, is_matched; /* its next step; a match and each side's return happen apart */
    uint32_t collectives[2], history[2][RECORD_HISTORY];
    struct channel channels[EXCHANGES + 2];
    int channel_count;
};

struct game {
    int size;
    struct player players[MOST_RANKS];
};

static const struct step *step_of(const struct player *player)
{
    return player->next < player->script.count ? &player->script.steps[player->next] : NULL;
}

/* From the world to the step's communicator, or back. */
static int translate(const struct game *game, int is_reversed, int rank)
{
    return is_reversed ? game->size - 1 - rank : rank;
}

static int call_of(const struct step *step)
{
    static const char *const names[] = {"Ssend", "Recv", "Bcast", "Bcast", "Barrier"};
    return call_named(names[step->kind]);
}

static struct channel *channel_for(struct player *player, const struct step *step)
{
    struct channel *channel = player->channels;
    for (; channel < player->channels + player->channel_count; channel++)
        if (channel->seat == step->is_reversed && channel->peer == step->peer &&
            channel->tag == step->tag)
            return channel;
    player->channel_count++;
    *channel = (struct channel){step->is_reversed, step->peer, step->tag};
    return channel;
}

static void begin(struct player *player, const struct step *step)
{
    player->has_begun = true;
    if (step->kind == STEP_SEND)
        channel_for(player, step)->sent++;
    else if (step->kind == STEP_RECEIVE)
        channel_for(player, step)->posted++;
    else if (step->kind != STEP_SLEEP)
        player->history[step->is_reversed]
                       [++player->collectives[step->is_reversed] % RECORD_HISTORY] =
            (uint32_t)call_of(step) << ROOT_BITS | (uint32_t)(step->peer + 1);
}

static bool match_send(struct game *game, int rank, const struct step *send)
{
    struct player *receiver = &game->players[translate(game, send->is_reversed, send->peer)];
    const struct step *receive = step_of(receiver);
    if (!receiver->has_begun || receiver->is_matched || receive->kind != STEP_RECEIVE ||
        receive->is_reversed != send->is_reversed ||
        (receive->peer != WILDCARD && receive->peer != translate(game, send->is_reversed, rank)) ||
        (receive->tag != WILDCARD && receive->tag != send->tag))
        return false;
    receiver->is_matched = true;
    return true;
}

/* A small broadcast's root leaves at once. A large one's ranks never agree on theirs. */
static bool may_leave(const struct game *game, int rank, const struct step *step)
{
    int on = step->is_reversed;
    for (int other = 0; other < game->size; other++)
        if (game->players[other].collectives[on] < game->players[rank].collectives[on] &&
            (step->kind == STEP_BARRIER || other == translate(game, on, step->peer)))
            return false;
    return step->kind == STEP_BCAST || step->kind == STEP_BARRIER;
}

static bool move(struct game *game, int rank)
{
    struct player *player = &game->players[rank];
    const struct step *step = step_of(player);
    if (!step)
        return false;
    if (!player->has_begun) {
        begin(player, step);
    } else if (player->is_matched) {
        player->has_begun = player->is_matched = false;
        player->next++;
    } else {
        player->is_matched = step->kind == STEP_SEND      ? match_send(game, rank, step)
                             : step->kind != STEP_RECEIVE ? may_leave(game, rank, step)
                                                          : false;
        return player->is_matched;
    }
    return true;
}

static bool move_anyone(struct game *game, unsigned *seed)
{
    int first = rand_r(seed) % game->size;
    for (int i = 0; i < game->size; i++)
        if (move(game, (first + i) % game->size))
            return true;
    return false;
}

static void add_rank(struct waits *waits, struct game *game, int rank)
{
    struct player *player = &game->players[rank];
    const struct step *step = step_of(player);
    for (int on = 0; on < 2; on++) {
        struct seat *seat = APPEND(&waits->seats);
        *seat = (struct seat){rank,
                              {WORLD_ID, (uint32_t)on},
                              translate(game, on, rank),
                              game->size,
                              .collectives = player->collectives[on]};
        memcpy(seat->history, player->history[on], sizeof seat->history);
    }
    for (int i = 0; i < player->channel_count; i++) {
        struct channel *channel = APPEND(&waits->channels);
        *channel = player->channels[i];
        channel->seat += 2 * rank;
    }
    struct waiter *waiter = APPEND(&waits->waiters);
    *waiter = (struct waiter){rank, step ? WAITS_OUTSIDE : WAITS_FINALISING};
    if (!step || !player->has_begun || step->kind == STEP_SLEEP)
        return;
    waiter->state =
        step->kind == STEP_RECEIVE && step->way == WAITANY ? WAITS_FOR_ANY : WAITS_FOR_ALL;
    struct operation *operation = APPEND(&waits->operations);
    *operation = (struct operation){2 * rank + step->is_reversed,
                                    OPERATION_COLLECTIVE,
                                    call_of(step),
                                    true,
                                    step->peer,
                                    step->tag,
                                    player->collectives[step->is_reversed]};
    if (step->kind == STEP_SEND || step->kind == STEP_RECEIVE) {
        const struct channel *channel = channel_for(player, step);
        operation->kind = step->kind == STEP_SEND ? OPERATION_SEND : OPERATION_RECEIVE;
        operation->number = step->kind == STEP_SEND ? channel->sent : channel->posted;
    }
}

static struct diagnosis diagnose_game(struct game *game)
{
    AUTO_WAITS struct waits waits = {0};
    for (int rank = 0; rank < game->size; rank++)
        add_rank(&waits, game, rank);
    return diagnose(&waits, &(struct ranges){0});
}

/* At no moment may a rank be proved stuck that has a step left to finish before the ending. */
static void assert_nobody_is_wrongly_stuck(struct game *game, bool deadlocks)
{
    CLEANUP(diagnosis_clear) struct diagnosis diagnosis = diagnose_game(game);
    EACH_IN (range, &diagnosis.stuck)
        for (uint32_t rank = range->first; rank <= range->last; rank++)
            assert_true(deadlocks && game->players[rank].next >= game->players[rank].script.ending);
}

static void play(unsigned seed, const char *ending)
{
    bool deadlocks = !list_has("well,straggler", ending);
    AUTO_FREE struct game *game = allocate(sizeof *game);
    game->size = 3 + (int)(seed / 2 % (MOST_RANKS - 2));
    for (int rank = 0; rank < game->size; rank++)
        game->players[rank].script = script_for(seed, ending, rank, game->size);
    for (unsigned order = seed; move_anyone(game, &order);)
        assert_nobody_is_wrongly_stuck(game, deadlocks);
    CLEANUP(diagnosis_clear) struct diagnosis diagnosis = diagnose_game(game);
    assert_string_equal(diagnosis.reason, text_equal(ending, "well") ? REASON_UNKNOWN : ending);
    /* A receive with any tag leaves a doubt whether it took a later send. */
    assert_true(diagnosis.stuck.count || !deadlocks || seed % 2);
}

TEST(random_programs_with_collectives_and_wildcards_get_their_reasons_and_no_false_proof)
{
    static const char *const endings[] = {"well",      REASON_STRAGGLER, REASON_CYCLE,
                                          REASON_TAGS, REASON_PEER_GONE, REASON_COLLECTIVES};
    for (unsigned seed = 0; seed < SEEDS * COUNT_OF(endings); seed++)
        play(seed, endings[seed / SEEDS]);
}
