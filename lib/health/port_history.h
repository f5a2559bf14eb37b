/* What earlier samples showed: each port's best and its counters, and the latest events. */
#pragma once

#include "lib/util/fields.h"
#include "lib/util/paths.h"

#define PORT_HISTORY_FILE RUN_DIRECTORY "/health.json"

enum { EVENTS_LIMIT = 256 };

json_object *port_history_new(void);
bool port_history_is_valid(json_object *history);
/* Made on first use. */
json_object *port_history_of(json_object *history, const char *name);
void port_history_add_event(json_object *history, int64_t now, const char *id, const char *format,
                            ...) PRINTF_LIKE(4);
