#include "lib/util/name_index.h"

#include "lib/util/fields.h"

size_t name_index_place(struct name_index *index, const char *name, size_t next)
{
    if (!index->places)
        index->places = must(json_object_new_object());
    if (!name_index_has(index, name))
        put_number(index->places, name, (int64_t)next);
    return (size_t)field_number(index->places, name, 0);
}

bool name_index_has(const struct name_index *index, const char *name)
{
    return field(index->places, name) != NULL;
}

void name_index_clear(struct name_index *index)
{
    release_json(&index->places);
}
