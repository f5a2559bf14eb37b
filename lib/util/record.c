#include "lib/util/record.h"

#include <stdlib.h>
#include <string.h>

void record_put(json_object *object, const struct type *type, const void *value)
{
    for (const struct member *member = type->members; member->type; member++) {
        const void *place = (const char *)value + member->offset;
        json_object *json = member->key ? member->type->write(member->type, place) : NULL;
        if (json)
            put(object, member->key, json);
        if (!member->key)
            record_put(object, member->type, place);
    }
}

json_object *record_write(const struct type *type, const void *value)
{
    json_object *object = must(json_object_new_object());
    record_put(object, type, value);
    return object;
}

void record_read(const struct type *type, void *zeroed_value, json_object *json)
{
    for (const struct member *member = type->members; member->type; member++)
        member->type->read(member->type, (char *)zeroed_value + member->offset,
                           member->key ? field(json, member->key) : json);
}

void record_clear(const struct type *type, void *value)
{
    for (const struct member *member = type->members; member->type; member++)
        if (member->type->clear)
            member->type->clear(member->type, (char *)value + member->offset);
    memset(value, 0, type->size);
}

json_object *optional_write(const struct type *type, const void *value)
{
    return *(const bool *)value ? record_write(type, value) : NULL;
}

void optional_read(const struct type *type, void *zeroed_value, json_object *json)
{
    *(bool *)zeroed_value = json_object_is_type(json, json_type_object);
    record_read(type, zeroed_value, json);
}

/* The shape of every list. It is copied in and out, as each has a pointer type of its own. */
struct list {
    char *items;
    size_t count;
};

json_object *list_write(const struct type *type, const void *value)
{
    struct list list;
    memcpy(&list, value, sizeof list);
    json_object *array = must(json_object_new_array());
    for (size_t i = 0; i < list.count; i++)
        json_object_array_add(array,
                              type->item->write(type->item, list.items + i * type->item->size));
    return array;
}

void list_read(const struct type *type, void *zeroed_value, json_object *json)
{
    struct list list = {0};
    EACH_JSON (item, json) {
        if (!json_object_is_type(item, type->item->members ? json_type_object : json_type_string))
            continue;
        list.items = array_grow(list.items, list.count, type->item->size);
        type->item->read(type->item, list.items + list.count++ * type->item->size, item);
    }
    memcpy(zeroed_value, &list, sizeof list);
}

void list_clear(const struct type *type, void *value)
{
    struct list list;
    memcpy(&list, value, sizeof list);
    for (size_t i = 0; i < list.count; i++)
        type->item->clear(type->item, list.items + i * type->item->size);
    free(list.items);
    memset(value, 0, sizeof list);
}

static void list_copy(const struct type *item, void *zeroed_copy, const void *value)
{
    struct list from;
    struct list list = {0};
    memcpy(&from, value, sizeof from);
    for (size_t offset = 0; list.count < from.count; offset += item->size) {
        list.items = array_grow(list.items, list.count++, item->size);
        record_copy(item, list.items + offset, from.items + offset);
    }
    memcpy(zeroed_copy, &list, sizeof list);
}

void record_copy(const struct type *type, void *zeroed_copy, const void *value)
{
    if (type->write == record_write) {
        for (const struct member *member = type->members; member->type; member++)
            record_copy(member->type, (char *)zeroed_copy + member->offset,
                        (const char *)value + member->offset);
    } else if (type->item) {
        list_copy(type->item, zeroed_copy, value);
    } else if (type == &TEXT_TYPE) {
        *(char **)zeroed_copy = text_copy(*(char *const *)value);
    } else {
        AUTO_JSON json_object *json = type->write(type, value);
        type->read(type, zeroed_copy, json);
    }
}

static json_object *write_flag(const struct type *type, const void *value)
{
    return type == &MARK_TYPE && !*(const bool *)value
               ? NULL
               : json_object_new_boolean(*(const bool *)value);
}

static void read_flag(const struct type *type, void *value, json_object *json)
{
    *(bool *)value = json_object_is_type(json, json_type_boolean) && json_object_get_boolean(json);
}

static int64_t number_within(json_object *json, int64_t lowest, int64_t highest)
{
    int64_t number = json_object_is_type(json, json_type_int) ? json_object_get_int64(json) : 0;
    return number >= lowest && number <= highest ? number : 0;
}

static json_object *write_number(const struct type *type, const void *value)
{
    return json_object_new_int64(type == &COUNT_TYPE ? *(const int *)value
                                 : type == &ID_TYPE  ? (int64_t) * (const uint32_t *)value
                                                     : *(const int64_t *)value);
}

static void read_number(const struct type *type, void *value, json_object *json)
{
    if (type == &COUNT_TYPE)
        *(int *)value = (int)number_within(json, 0, COUNT_LIMIT);
    else if (type == &ID_TYPE)
        *(uint32_t *)value = (uint32_t)number_within(json, 0, UINT32_MAX);
    else
        *(int64_t *)value = number_within(json, INT64_MIN / 4, INT64_MAX / 4);
}

static json_object *write_real(const struct type *type, const void *value)
{
    AUTO_FREE char *digits = text_format("%.9g", *(const double *)value);
    return json_object_new_double_s(*(const double *)value, digits);
}

static void read_real(const struct type *type, void *value, json_object *json)
{
    if (json_object_is_type(json, json_type_double) || json_object_is_type(json, json_type_int))
        *(double *)value = json_object_get_double(json);
}

static json_object *write_text(const struct type *type, const void *value)
{
    return *(char *const *)value ? json_object_new_string(*(char *const *)value) : NULL;
}

static void read_text(const struct type *type, void *value, json_object *json)
{
    if (json_object_is_type(json, json_type_string))
        *(char **)value = text_copy(json_object_get_string(json));
}

static void clear_text(const struct type *type, void *value)
{
    text_replace(value, NULL);
}

static json_object *write_map(const struct type *type, const void *value)
{
    json_object *object = must(json_object_new_object());
    EACH_IN (pair, (const struct text_map *)value)
        put_text(object, pair->name, pair->value);
    return object;
}

static void read_map(const struct type *type, void *value, json_object *json)
{
    if (!json_object_is_type(json, json_type_object))
        return;
    json_object_object_foreach (json, name, text)
        if (json_object_is_type(text, json_type_string))
            *APPEND((struct text_map *)value) =
                (struct text_pair){text_copy(name), text_copy(json_object_get_string(text))};
}

static void clear_map(const struct type *type, void *value)
{
    text_map_clear(value);
}

static json_object *write_json(const struct type *type, const void *value)
{
    return json_object_get(*(json_object *const *)value);
}

static void read_json(const struct type *type, void *value, json_object *json)
{
    *(json_object **)value = json_object_get(json);
}

static void clear_json(const struct type *type, void *value)
{
    release_json(value);
}

const struct type FLAG_TYPE = {.write = write_flag, .read = read_flag};
const struct type MARK_TYPE = {.write = write_flag, .read = read_flag};
const struct type COUNT_TYPE = {.write = write_number, .read = read_number};
const struct type ID_TYPE = {.write = write_number, .read = read_number};
const struct type NUMBER_TYPE = {.write = write_number, .read = read_number};
const struct type REAL_TYPE = {.write = write_real, .read = read_real};
const struct type TEXT_TYPE = {write_text, read_text, clear_text, .size = sizeof(char *)};
const struct type STRINGS_TYPE = LIST_OF(TEXT_TYPE);
const struct type TEXT_MAP_TYPE = {.write = write_map, .read = read_map, .clear = clear_map};
const struct type JSON_TYPE = {.write = write_json, .read = read_json, .clear = clear_json};
