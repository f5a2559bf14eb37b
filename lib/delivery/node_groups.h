/* Nodes grouped by a text that they share. */
#pragma once

#include "lib/util/name_index.h"
#include "lib/util/text.h"

struct node_group {
    char *key;
    struct strings nodes;
};

struct node_groups {
    struct node_group *items; /* in the order first seen */
    size_t count;
    struct name_index index;
};

/* Returns the group's place in the list. */
size_t node_groups_add(struct node_groups *groups, const char *key, const char *node);
void node_groups_clear(struct node_groups *groups);
