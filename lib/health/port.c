#include "lib/health/port.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

double port_figure(json_object *port, const char *key)
{
    const char *text = field_text(port, key);
    double value = text && isdigit((unsigned char)*text) ? strtod(text, NULL) : 0;
    return value < COUNT_LIMIT ? value : 0;
}

double port_rate(json_object *port)
{
    return field(port, "rate") ? port_figure(port, "rate") : port_figure(port, "speed") / 1000;
}

int64_t port_counter(json_object *port, const char *path)
{
    const char *text = field_text(port, path);
    return text && isdigit((unsigned char)*text) ? strtoll(text, NULL, 10) : -1;
}

bool port_is_listed(const char *list, const char *port_name)
{
    AUTO_FREE char *device = text_before(port_name, ":");
    return list_has(list, port_name) || list_has(list, device);
}
