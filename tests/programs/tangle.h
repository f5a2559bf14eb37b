/*
 * A random series of exchanges that must finish, as all ranks go through it in one order. It then
 * ends well, or in the way that `ending` names. For three ranks or more.
 */
#pragma once

#include <string.h>

enum { EXCHANGES = 200, WAYS = 5, LOST_TAG = 41, WILDCARD = -1 };

struct step {
    enum { STEP_SEND, STEP_RECEIVE, STEP_BCAST, STEP_LARGE_BCAST, STEP_BARRIER, STEP_SLEEP } kind;
    int is_reversed; /* on a communicator that has the world's ranks from last to first */
    int peer, tag, way;
};

struct script {
    struct step steps[EXCHANGES + 2];
    int count;
    int ending; /* where it begins */
    unsigned long long random;
};

/* Two different ranks of a communicator, and the ways in which they talk. */
struct pair {
    int is_reversed, me, one, other, sends, receives;
};

static int below(struct script *script, int limit)
{
    script->random = script->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((script->random >> 33) % (unsigned)limit);
}

static struct pair choose(struct script *script, int rank, int size)
{
    struct pair pair = {.is_reversed = below(script, 2)};
    pair.me = pair.is_reversed ? size - 1 - rank : rank;
    pair.one = below(script, size);
    pair.other = (pair.one + 1 + below(script, size - 1)) % size;
    pair.sends = below(script, WAYS);
    pair.receives = below(script, WAYS);
    return pair;
}

static void add(struct script *script, struct pair pair, int kind, int peer, int tag)
{
    script->steps[script->count++] = (struct step){kind, pair.is_reversed, peer, tag,
                                                   kind == STEP_SEND ? pair.sends : pair.receives};
}

/* A receive from any rank has a tag of its own, so that only one send can match it. */
static void add_exchange(struct script *script, struct pair pair, int own_tag, int may_omit_tag)
{
    int kind = below(script, 16);
    int tag = kind % 2 ? own_tag : kind % 3;
    if (kind == 0)
        add(script, pair, STEP_BCAST, pair.one, 0);
    else if (kind == 1)
        add(script, pair, STEP_BARRIER, WILDCARD, 0);
    else if (pair.me == pair.one)
        add(script, pair, STEP_SEND, pair.other, tag);
    else if (pair.me == pair.other)
        add(script, pair, STEP_RECEIVE, kind % 2 ? WILDCARD : pair.one,
            kind == 2 && may_omit_tag ? WILDCARD : tag);
}

static void add_ending(struct script *script, const char *how, struct pair pair, int size)
{
    if (strcmp(how, "cycle") == 0)
        add(script, pair, STEP_SEND, (pair.me + 1) % size, LOST_TAG);
    if (strcmp(how, "tag-mismatch") == 0 && pair.me == pair.one)
        add(script, pair, STEP_SEND, pair.other, LOST_TAG);
    if (strcmp(how, "tag-mismatch") == 0 && pair.me == pair.other)
        add(script, pair, STEP_RECEIVE, pair.one, LOST_TAG + 1);
    /* Each of the two takes the other for the root. */
    if (strcmp(how, "collective-mismatch") == 0)
        add(script, pair, STEP_LARGE_BCAST, pair.me == pair.one ? pair.other : pair.one, 0);
    if (strcmp(how, "peer-gone") == 0 && pair.me == pair.other)
        add(script, pair, STEP_RECEIVE, pair.one, LOST_TAG);
    if (strcmp(how, "straggler") == 0 && pair.me == pair.one)
        add(script, pair, STEP_SLEEP, 0, 0);
    if (strcmp(how, "peer-gone") != 0)
        add(script, pair, STEP_BARRIER, WILDCARD, 0);
}

/* Only the programs of odd seeds receive with any tag. */
static struct script script_for(unsigned seed, const char *ending, int rank, int size)
{
    struct script script = {.random = seed};
    for (int tag = 100; tag < 100 + EXCHANGES; tag++)
        add_exchange(&script, choose(&script, rank, size), tag, seed % 2 != 0);
    script.ending = script.count;
    add_ending(&script, ending, choose(&script, rank, size), size);
    return script;
}
