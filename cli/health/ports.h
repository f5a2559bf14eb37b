/* The ports of a report as text, for `health` and `status`. */
#pragma once

#include "lib/util/fields.h"

/* "InfiniBand, up, 100 Gb/s" */
char *port_text(json_object *port);
void show_ports(json_object *ports);
