#include "lib/delivery/node_groups.h"

#include <stdlib.h>

size_t node_groups_add(struct node_groups *groups, const char *key, const char *node)
{
    size_t place = name_index_place(&groups->index, key, groups->count);
    if (place == groups->count)
        APPEND(groups)->key = text_copy(key);
    strings_add(&groups->items[place].nodes, node);
    return place;
}

void node_groups_clear(struct node_groups *groups)
{
    EACH_IN (group, groups) {
        free(group->key);
        strings_clear(&group->nodes);
    }
    free(groups->items);
    name_index_clear(&groups->index);
    *groups = (struct node_groups){0};
}
