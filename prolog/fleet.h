/* Slurm's nodes, as far as draining one of them depends on it. Pure. */
#pragma once

#include "lib/util/base.h"

/* For sinfo --Node. */
#define FLEET_FORMAT "--format=%N|%T|%E"

struct fleet {
    int nodes;
    int drained_others; /* by mpi-diag, this node aside */
    int place;          /* of this node in the list */
};

struct fleet fleet_parse(const char *listing, const char *own_node);
/* How long this node waits before it decides: at most `longest_ms`. */
int fleet_turn_ms(struct fleet fleet, int longest_ms);

struct node_state {
    bool is_known, is_drained, is_down;
    char *reason; /* NULL if there is none */
};

/* From scontrol --oneliner show node. */
struct node_state node_state_parse(const char *shown);
/* Whether it is drained with just this reason, to which nobody has added. */
bool node_is_drained_for(const struct node_state *state, const char *reason);
void node_state_clear(struct node_state *state);
