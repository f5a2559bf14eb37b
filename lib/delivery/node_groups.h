/* Nodes grouped by a text that they share. */
#pragma once

#include "lib/util/fields.h"

struct tally_group {
    char *key;
    struct strings nodes;
};

struct tally {
    struct tally_group *items; /* in the order first seen */
    size_t count;
    json_object *places;
};

void tally_add(struct tally *tally, const char *key, const char *node);
void tally_clear(struct tally *tally);
