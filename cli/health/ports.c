#include "cli/health/ports.h"

#include "cli/command.h"

char *port_text(json_object *port)
{
    char *text = text_format("%s, %s", field_text(port, "kind"), field_text(port, "link"));
    if (field_real(port, "rate", 0) > 0 && text_equal(field_text(port, "link"), "up"))
        text_append(&text, ", %g Gb/s", field_real(port, "rate", 0));
    return text;
}

void show_ports(json_object *ports)
{
    EACH_JSON (port, ports) {
        AUTO_FREE char *text = port_text(port);
        say("%-9s %s", field_text(port, "name"), text);
    }
}
