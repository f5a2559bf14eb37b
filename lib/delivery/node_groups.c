#include "lib/delivery/node_groups.h"

#include <stdlib.h>

void node_groups_add(struct node_groups *groups, const char *key, const char *node)
{
    if (!groups->places)
        groups->places = must(json_object_new_object());
    int64_t place = field_number(groups->places, key, -1);
    if (place < 0) {
        place = (int64_t)groups->count;
        put_number(groups->places, key, place);
        APPEND(groups)->key = text_copy(key);
    }
    strings_add(&groups->items[place].nodes, node);
}

void node_groups_clear(struct node_groups *groups)
{
    EACH_IN (group, groups) {
        free(group->key);
        strings_clear(&group->nodes);
    }
    free(groups->items);
    json_object_put(groups->places);
    *groups = (struct node_groups){0};
}
