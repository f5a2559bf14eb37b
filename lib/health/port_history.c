#include "lib/health/port_history.h"

enum { PORT_HISTORY_FORMAT = 1 };

json_object *port_history_new(void)
{
    json_object *history = must(json_object_new_object());
    put_number(history, "format", PORT_HISTORY_FORMAT);
    put_object(history, "ports");
    put_array(history, "events");
    return history;
}

bool port_history_is_valid(json_object *history)
{
    if (field_number(history, "format", 0) != PORT_HISTORY_FORMAT ||
        !json_object_is_type(field(history, "ports"), json_type_object) ||
        !json_object_is_type(field(history, "events"), json_type_array))
        return false;
    json_object_object_foreach (field(history, "ports"), name, port)
        if (!*name || !json_object_is_type(field(port, "counters"), json_type_object))
            return false;
    return true;
}

json_object *port_history_of(json_object *history, const char *name)
{
    json_object *ports = field(history, "ports");
    if (!field(ports, name))
        put_object(put_object(ports, name), "counters");
    return field(ports, name);
}

void port_history_add_event(json_object *history, int64_t now, const char *id, const char *format,
                            ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    json_object *events = field(history, "events");
    if (array_length(events) >= EVENTS_LIMIT)
        json_object_array_del_idx(events, 0, array_length(events) - EVENTS_LIMIT + 1);
    json_object *event = push_object(events);
    put_number(event, "time", now);
    put_text(event, "id", id);
    put_text(event, "text", text);
}
