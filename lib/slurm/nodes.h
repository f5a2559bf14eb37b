/* Sets of node names, in Slurm's folded notation: n[1-64],gpu07. */
#pragma once

#include "lib/util/text.h"

enum { NODES_LIMIT = 1 << 18 };

/* Sorted, with duplicates dropped. */
char *nodes_fold(const struct strings *names);
/* The same, cut to fit a line and then followed by the count. */
char *nodes_fold_briefly(const struct strings *names);
/* Appends the names in the order written. False if malformed or above NODES_LIMIT. */
bool nodes_expand(struct strings *names, const char *folded);
/* This node's name: Slurm's where the environment has it, or else the short host name. */
char *node_own_name(void);
