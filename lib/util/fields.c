#include "lib/util/fields.h"

#include <stdio.h>

void release_json(json_object **object)
{
    json_object_put(*object);
    *object = NULL;
}

size_t array_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *field(json_object *object, const char *key)
{
    json_object *value = NULL;
    if (key)
        json_object_object_get_ex(object, key, &value);
    return value;
}

static json_object *typed_field(json_object *object, const char *key, json_type type)
{
    json_object *value = field(object, key);
    return json_object_is_type(value, type) ? value : NULL;
}

const char *field_text(json_object *object, const char *key)
{
    return json_object_get_string(typed_field(object, key, json_type_string));
}

int64_t field_number(json_object *object, const char *key, int64_t otherwise)
{
    json_object *value = typed_field(object, key, json_type_int);
    return value ? json_object_get_int64(value) : otherwise;
}

int field_count(json_object *object, const char *key)
{
    int64_t number = field_number(object, key, 0);
    return number >= 0 && number <= COUNT_LIMIT ? (int)number : 0;
}

double field_real(json_object *object, const char *key, double otherwise)
{
    bool numeric =
        typed_field(object, key, json_type_double) || typed_field(object, key, json_type_int);
    return numeric ? json_object_get_double(field(object, key)) : otherwise;
}

bool field_flag(json_object *object, const char *key)
{
    return json_object_get_boolean(typed_field(object, key, json_type_boolean));
}

struct strings field_strings(json_object *object, const char *key)
{
    struct strings list = {0};
    EACH_JSON (item, field(object, key))
        if (json_object_is_type(item, json_type_string))
            strings_add(&list, json_object_get_string(item));
    return list;
}

json_object *put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
    return value;
}

json_object *put_object(json_object *object, const char *key)
{
    return put(object, key, must(json_object_new_object()));
}

json_object *put_array(json_object *object, const char *key)
{
    return put(object, key, must(json_object_new_array()));
}

void put_text(json_object *object, const char *key, const char *text)
{
    if (text)
        put(object, key, json_object_new_string(text));
}

void put_number(json_object *object, const char *key, int64_t number)
{
    put(object, key, json_object_new_int64(number));
}

void put_real(json_object *object, const char *key, double number)
{
    AUTO_FREE char *digits = text_format("%.6g", number);
    put(object, key, json_object_new_double_s(number, digits));
}

void put_flag(json_object *object, const char *key, bool flag)
{
    put(object, key, json_object_new_boolean(flag));
}

void put_strings(json_object *object, const char *key, const struct strings *list)
{
    json_object *array = put_array(object, key);
    EACH_STRING (item, list)
        json_object_array_add(array, json_object_new_string(*item));
}

json_object *push_object(json_object *array)
{
    json_object *item = must(json_object_new_object());
    json_object_array_add(array, item);
    return item;
}

json_object *object_parse(const char *text)
{
    json_object *object = text ? json_tokener_parse(text) : NULL;
    if (!json_object_is_type(object, json_type_object))
        release_json(&object);
    return object;
}

const char *object_line(json_object *object)
{
    return json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
}

const char *object_pretty(json_object *object)
{
    return json_object_to_json_string_ext(
        object, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
}
