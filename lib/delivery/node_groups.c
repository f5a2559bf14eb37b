#include "lib/delivery/node_groups.h"

#include <stdlib.h>

void tally_add(struct tally *tally, const char *key, const char *node)
{
    if (!tally->places)
        tally->places = must(json_object_new_object());
    int64_t place = field_number(tally->places, key, -1);
    if (place < 0) {
        place = (int64_t)tally->count;
        put_number(tally->places, key, place);
        APPEND(tally)->key = text_copy(key);
    }
    strings_add(&tally->items[place].nodes, node);
}

void tally_clear(struct tally *tally)
{
    EACH_IN (group, tally) {
        free(group->key);
        strings_clear(&group->nodes);
    }
    free(tally->items);
    json_object_put(tally->places);
    *tally = (struct tally){0};
}
