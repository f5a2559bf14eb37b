/* Nodes grouped by a text that they share. */
#pragma once

#include "lib/util/fields.h"

struct node_group {
    char *key;
    struct strings nodes;
};

struct node_groups {
    struct node_group *items; /* in the order first seen */
    size_t count;
    json_object *places;
};

void node_groups_add(struct node_groups *groups, const char *key, const char *node);
void node_groups_clear(struct node_groups *groups);
