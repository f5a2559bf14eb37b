#include "lib/util/text_map.h"

#include <stdlib.h>
#include <string.h>

static struct text_pair *find(const struct text_map *map, const char *name)
{
    EACH_IN (pair, map)
        if (text_equal(pair->name, name))
            return pair;
    return NULL;
}

const char *text_map_get(const struct text_map *map, const char *name)
{
    const struct text_pair *pair = find(map, name);
    return pair ? pair->value : NULL;
}

void text_map_set(struct text_map *map, const char *name, const char *value)
{
    struct text_pair *pair = value ? find(map, name) : NULL;
    if (pair)
        text_replace(&pair->value, text_copy(value));
    else if (value)
        *APPEND(map) = (struct text_pair){text_copy(name), text_copy(value)};
}

void text_map_unset(struct text_map *map, const char *name)
{
    struct text_pair *pair = find(map, name);
    if (!pair)
        return;
    free(pair->name);
    free(pair->value);
    *pair = map->items[--map->count];
}

void text_map_clear(struct text_map *map)
{
    EACH_IN (pair, map) {
        free(pair->name);
        free(pair->value);
    }
    free(map->items);
    *map = (struct text_map){0};
}

struct text_map environment_from(char *const *entries)
{
    struct text_map environment = {0};
    for (; entries && *entries; entries++) {
        const char *equals = strchr(*entries, '=');
        AUTO_FREE char *name = equals ? must(strndup(*entries, (size_t)(equals - *entries))) : NULL;
        if (name && !find(&environment, name))
            *APPEND(&environment) = (struct text_pair){text_copy(name), text_copy(equals + 1)};
    }
    return environment;
}

int text_map_count(const struct text_map *map, const char *name, int otherwise)
{
    return text_to_capped_count(text_map_get(map, name), otherwise);
}
