/* Finds an item of a long list by its name, in constant time. */
#pragma once

#include "lib/util/base.h"

struct name_index {
    struct json_object *places;
};

/* The name's place in the list. A new name gets `next`, and the caller then appends its item. */
size_t name_index_place(struct name_index *index, const char *name, size_t next);
bool name_index_has(const struct name_index *index, const char *name);
void name_index_clear(struct name_index *index);
