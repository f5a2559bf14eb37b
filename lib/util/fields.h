/* Typed access to json-c objects. A field that is absent or of another type reads as the default.
 */
#pragma once

#include "lib/util/text.h"

#include <json.h>

#define AUTO_JSON CLEANUP(release_json)
#define EACH_JSON(item, array)                                                                     \
    for (size_t item##_at = 0, item##_go = 1; item##_go && item##_at < array_length(array);        \
         item##_at++)                                                                              \
        for (json_object *item = json_object_array_get_idx(array, item##_at);                      \
             item##_go-- ? true : (item##_go = 1, false);)

void release_json(json_object **object);
size_t array_length(json_object *array);

json_object *field(json_object *object, const char *key);
const char *field_text(json_object *object, const char *key);
int64_t field_number(json_object *object, const char *key, int64_t otherwise);
/* Anything but a number from 0 to COUNT_LIMIT reads as 0. */
int field_count(json_object *object, const char *key);
double field_real(json_object *object, const char *key, double otherwise);
bool field_flag(json_object *object, const char *key);
struct strings field_strings(json_object *object, const char *key);

/* The `put` functions return the value put. NULL text leaves the field out. */
json_object *put(json_object *object, const char *key, json_object *value);
json_object *put_object(json_object *object, const char *key);
json_object *put_array(json_object *object, const char *key);
void put_text(json_object *object, const char *key, const char *text);
void put_number(json_object *object, const char *key, int64_t number);
void put_real(json_object *object, const char *key, double number);
void put_flag(json_object *object, const char *key, bool flag);
void put_strings(json_object *object, const char *key, const struct strings *list);
json_object *push_object(json_object *array);

/* NULL unless the text is one JSON object. */
json_object *object_parse(const char *text);
/* Both are valid until the object changes. */
const char *object_line(json_object *object);
const char *object_pretty(json_object *object);
