#include "lib/health/ports_report.h"

#include "lib/health/counters.h"
#include "lib/health/port.h"

json_object *ports_report(json_object *sample)
{
    json_object *ports = must(json_object_new_array());
    if (!sample)
        return ports;
    json_object_object_foreach (sample, name, port) {
        json_object *item = push_object(ports);
        put_text(item, "name", name);
        put_text(item, "kind", field_text(port, "kind"));
        put_text(item, "link", field_text(port, "link"));
        put_real(item, "rate", port_rate(port));
        json_object *values = put_object(item, "counters");
        for (const struct counter *counter = counters; counter->path; counter++)
            if (port_counter(port, counter->path) >= 0 &&
                !text_equal(counter->path, NEWEST_RESTART))
                put_number(values, path_base(counter->path), port_counter(port, counter->path));
    }
    return ports;
}
