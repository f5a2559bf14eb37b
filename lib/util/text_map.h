/* Names with a text each, in the order first set: an environment, for one. */
#pragma once

#include "lib/util/text.h"

struct text_pair {
    char *name, *value;
};

struct text_map {
    struct text_pair *items;
    size_t count;
};

#define AUTO_TEXT_MAP CLEANUP(text_map_clear)

/* NULL where the name is not set. */
const char *text_map_get(const struct text_map *map, const char *name);
/* As text_to_capped_count. */
int text_map_count(const struct text_map *map, const char *name, int otherwise);
/* A NULL value changes nothing. */
void text_map_set(struct text_map *map, const char *name, const char *value);
void text_map_unset(struct text_map *map, const char *name);
void text_map_clear(struct text_map *map);
/* From NAME=VALUE entries that end with NULL. Of two with one name the first counts, as for getenv.
 */
struct text_map environment_from(char *const *entries);
