/* The graph of waits, on random programs whose outcome is known. */
#include "lib/waits/diagnosis.h"
#include "tests/unit/call_named.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { PROGRAMS = 2000, MOST_RANKS = 7, MOST_MESSAGES = 12, TAGS = 2 };

/* Each rank makes its synchronous sends and its receives in order. */
struct program {
    int size;
    struct {
        struct operation steps[MOST_MESSAGES];
        int count, next;
    } ranks[MOST_RANKS];
};

static void add_step(struct program *program, int rank, enum operation_kind kind, int peer, int tag)
{
    program->ranks[rank].steps[program->ranks[rank].count++] = (struct operation){
        rank, kind, call_named(kind == OPERATION_SEND ? "Ssend" : "Recv"), true, peer, tag};
}

/* It would finish, had two steps of one rank not been swapped. */
static struct program generate(unsigned *seed)
{
    struct program program = {.size = 2 + rand_r(seed) % (MOST_RANKS - 1)};
    for (int i = 0; i < MOST_MESSAGES; i++) {
        int from = rand_r(seed) % program.size;
        int to = (from + 1 + rand_r(seed) % (program.size - 1)) % program.size;
        int tag = rand_r(seed) % TAGS;
        add_step(&program, from, OPERATION_SEND, to, tag);
        add_step(&program, to, OPERATION_RECEIVE, from, tag);
    }
    struct operation *steps = program.ranks[0].steps;
    if (program.ranks[0].count > 1) {
        int at = rand_r(seed) % (program.ranks[0].count - 1);
        struct operation first = steps[at];
        steps[at] = steps[at + 1];
        steps[at + 1] = first;
    }
    return program;
}

static const struct operation *current(const struct program *program, int rank)
{
    int next = program->ranks[rank].next;
    return next < program->ranks[rank].count ? &program->ranks[rank].steps[next] : NULL;
}

static bool advance(struct program *program)
{
    for (int rank = 0; rank < program->size; rank++) {
        const struct operation *send = current(program, rank);
        const struct operation *receive = send ? current(program, send->peer) : NULL;
        if (receive && send->kind == OPERATION_SEND && receive->kind == OPERATION_RECEIVE &&
            receive->peer == rank && receive->tag == send->tag) {
            program->ranks[send->peer].next++;
            program->ranks[rank].next++;
            return true;
        }
    }
    return false;
}

static void add_rank(struct waits *waits, const struct program *program, int rank)
{
    const struct operation *now = current(program, rank);
    uint32_t counts[MOST_RANKS][TAGS][OPERATION_COLLECTIVE] = {0};
    for (int i = 0; i < program->ranks[rank].next + (now != NULL); i++) {
        const struct operation *step = &program->ranks[rank].steps[i];
        counts[step->peer][step->tag][step->kind]++;
    }
    *APPEND(&waits->waiters) =
        (struct waiter){rank, now ? WAITS_FOR_ALL : WAITS_FINALISING, now ? now->call : -1};
    *APPEND(&waits->seats) = (struct seat){rank, {WORLD_ID}, rank, program->size};
    for (int peer = 0; peer < program->size; peer++)
        for (int tag = 0; tag < TAGS; tag++)
            *APPEND(&waits->channels) =
                (struct channel){rank, peer, tag, counts[peer][tag][OPERATION_SEND],
                                 counts[peer][tag][OPERATION_RECEIVE]};
    if (now) {
        struct operation *operation = APPEND(&waits->operations);
        *operation = *now;
        operation->number = counts[now->peer][now->tag][now->kind];
    }
}

static uint64_t proven_stuck(const struct program *program)
{
    AUTO_WAITS struct waits waits = {0};
    for (int rank = 0; rank < program->size; rank++)
        add_rank(&waits, program, rank);
    CLEANUP(diagnosis_clear) struct diagnosis diagnosis = diagnose(&waits, &(struct ranges){0});
    return diagnosis.sentence ? ranges_size(&diagnosis.stuck) : 0;
}

TEST(the_graph_proves_each_deadlock_of_random_programs_and_no_other)
{
    int deadlocks = 0;
    for (unsigned number = 0; number < PROGRAMS; number++) {
        struct program program = generate(&(unsigned){number});
        uint64_t most_on_the_way = 0;
        uint64_t proven = 0;
        uint64_t unfinished = 0;
        do {
            proven = proven_stuck(&program);
            most_on_the_way = proven > most_on_the_way ? proven : most_on_the_way;
        } while (advance(&program));
        for (int rank = 0; rank < program.size; rank++)
            unfinished += current(&program, rank) != NULL;
        assert_true(proven == unfinished && most_on_the_way == unfinished);
        deadlocks += unfinished > 0;
    }
    assert_true(deadlocks > PROGRAMS / 10 && deadlocks < PROGRAMS * 9 / 10);
}
