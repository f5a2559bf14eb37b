/* Ranks that are at the same place, merged first on each node and then across nodes. */
#pragma once

#include "lib/report/finding.h"

#define WORLD_OF_MPIRUN "mpirun"

/*
 * A place is an object with these, each where it applies:
 *   world    the step, or "mpirun"        call     the outermost MPI call
 *   thread   unless it is the main one    waits    the PMIx call that it is blocked in
 *   frames   the program's, innermost first: {function, source}
 *   trouble  why it could not be read     exited   true once it is gone
 */
struct stack_group {
    json_object *place;
    struct ranges ranks;
    struct strings nodes;
    bool awaited; /* the others seem to wait for these */
};

struct stack_groups {
    struct stack_group *items;
    size_t count;
    json_object *index;
    json_object *sizes; /* how many ranks each world has */
};

#define AUTO_GROUPS CLEANUP(groups_clear)

void groups_add(struct stack_groups *groups, json_object *place, const char *ranks,
                const char *node);
/* Adds the "groups" of a node's snapshot. */
void groups_read(struct stack_groups *groups, json_object *snapshot);
void groups_note_size(struct stack_groups *groups, const char *world, int size);
/* Once every node has been read: adds the ranks that their world has, and that none of them saw. */
void groups_add_missing(struct stack_groups *groups);
/* After the last addition: puts the odd ranks first, and marks those that are waited for. */
void groups_finish(struct stack_groups *groups);
void put_groups(json_object *object, const struct stack_groups *groups);
void groups_clear(struct stack_groups *groups);

/* "solve solver.f90:14" */
char *frame_text(json_object *frame);
/* An aligned table of at most `most` lines, with up to `callers` frames in each. */
struct strings groups_table(const struct stack_groups *groups, size_t most, size_t callers);
