/* srun's side of the watchdog: the nodes' latest word, and what follows from it. Pure. */
#pragma once

#include "lib/hangs/hang.h"

struct vigil {
    json_object *nodes; /* each node's latest message */
    int still_nodes;
    int64_t judged;
    struct strings reported; /* ids */
};

/* Takes a "watch" message, or the "ended" of a node whose tasks are all gone. */
void vigil_note(struct vigil *vigil, json_object *message, int seconds, int64_t now);
/* Adds a finding of a kind that it has not given before, if every node has been still. */
void vigil_judge(struct vigil *vigil, int nodes, int seconds, int64_t now,
                 struct findings *findings);
/* Says where the ranks were last seen. */
void vigil_time_limit(const struct vigil *vigil, struct findings *findings);
void vigil_clear(struct vigil *vigil);
