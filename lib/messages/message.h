/* A message is a struct, with one function to write it, one to read it and one to free it. */
#pragma once

#include "lib/util/record.h"

enum { WIRE_VERSION = 1 };

/* clang-format off */
/* What was read owns its texts. A struct that is only written may borrow them. */
#define DECLARE_MESSAGE(tag) \
    extern const struct type tag##_type; \
    json_object *tag##_write(const struct tag *message); \
    struct tag tag##_read(json_object *json); \
    void tag##_clear(struct tag *message)

#define DEFINE_MESSAGE(tag, type_on_wire, ...) \
    json_object *tag##_write(const struct tag *message) \
    { \
        json_object *json = message_new(type_on_wire); \
        record_put(json, &tag##_type, message); \
        return json; \
    } \
    struct tag tag##_read(json_object *json) \
    { \
        struct tag message = {0}; \
        record_read(&tag##_type, &message, json); \
        return message; \
    } \
    void tag##_clear(struct tag *message) \
    { \
        record_clear(&tag##_type, message); \
    } \
    const struct type tag##_type = RECORD(tag, __VA_ARGS__)

/* Declares a variable that holds the message until its scope ends. */
#define READ_MESSAGE(tag, name, json) CLEANUP(tag##_clear) struct tag name = tag##_read(json)
/* clang-format on */

json_object *message_new(const char *type);
json_object *message_error(const char *format, ...) PRINTF_LIKE(1);
bool message_is(json_object *message, const char *type);
