#include "lib/messages/message.h"

json_object *message_new(const char *type)
{
    json_object *message = must(json_object_new_object());
    put_number(message, "v", WIRE_VERSION);
    put_text(message, "type", type);
    return message;
}

json_object *message_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *printable = text_printable(text);
    json_object *message = message_new("error");
    put_text(message, "error", printable);
    return message;
}

bool message_is(json_object *message, const char *type)
{
    return text_equal(field_text(message, "type"), type);
}
