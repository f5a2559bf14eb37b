/*
 * Structs as JSON. One table of a struct's members serves for writing, reading and freeing it, so a
 * key is spelled once. In reading, a member that is absent or of another type becomes zero.
 */
#pragma once

#include "lib/util/fields.h"
#include "lib/util/text_map.h"

struct type {
    json_object *(*write)(const struct type *type, const void *value); /* NULL leaves it out */
    void (*read)(const struct type *type, void *zeroed_value, json_object *json);
    void (*clear)(const struct type *type, void *value); /* NULL where nothing is owned */
    size_t size;
    const struct member *members; /* of a record; the last has no type */
    const struct type *item;      /* of a list */
};

struct member {
    const char *key; /* NULL for a record whose members stand among its parent's */
    size_t offset;
    const struct type *type;
};

/* A count lies between 0 and COUNT_LIMIT. A mark is a flag that is left out while it is false. */
extern const struct type FLAG_TYPE, MARK_TYPE, COUNT_TYPE, ID_TYPE, NUMBER_TYPE, REAL_TYPE,
    TEXT_TYPE, STRINGS_TYPE, TEXT_MAP_TYPE, JSON_TYPE;

/* clang-format off */
#define TYPE_OF(value) \
    _Generic((value), bool: &FLAG_TYPE, int: &COUNT_TYPE, uint32_t: &ID_TYPE, \
             int64_t: &NUMBER_TYPE, double: &REAL_TYPE, char *: &TEXT_TYPE, \
             struct strings: &STRINGS_TYPE, struct text_map: &TEXT_MAP_TYPE, \
             json_object *: &JSON_TYPE)

#define MEMBER(tag, name) {#name, offsetof(struct tag, name), TYPE_OF(((struct tag *)0)->name)}
#define MEMBER_OF(tag, name, type) {#name, offsetof(struct tag, name), &(type)}
#define MEMBER_AS(tag, name, key, type) {key, offsetof(struct tag, name), &(type)}
#define MEMBERS_OF(tag, name, type) {NULL, offsetof(struct tag, name), &(type)}

#define RECORD(tag, ...) \
    {record_write, record_read, record_clear, sizeof(struct tag), \
     (const struct member[]){__VA_ARGS__, {0}}, NULL}
/* For a struct that starts with `bool present`, and is left out unless that is set. */
#define OPTIONAL_RECORD(tag, ...) \
    {optional_write, optional_read, record_clear, sizeof(struct tag), \
     (const struct member[]){__VA_ARGS__, {0}}, NULL}
/* For a struct of `items` and `count`. */
#define LIST_OF(item_type) \
    {list_write, list_read, list_clear, sizeof(struct strings), NULL, &(item_type)}
/* clang-format on */

json_object *record_write(const struct type *type, const void *value);
/* Adds the record's members to an object. */
void record_put(json_object *object, const struct type *type, const void *value);
void record_read(const struct type *type, void *zeroed_value, json_object *json);
void record_clear(const struct type *type, void *value);
void record_copy(const struct type *type, void *zeroed_copy, const void *value);

json_object *optional_write(const struct type *type, const void *value);
void optional_read(const struct type *type, void *zeroed_value, json_object *json);
json_object *list_write(const struct type *type, const void *value);
void list_read(const struct type *type, void *zeroed_value, json_object *json);
void list_clear(const struct type *type, void *value);
