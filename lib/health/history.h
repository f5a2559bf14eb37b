/* What earlier samples showed: each port's best and its counters, and the latest events. */
#pragma once

#include "lib/util/fields.h"
#include "lib/util/paths.h"

#define HISTORY_FILE RUN_DIRECTORY "/health.json"

enum { EVENTS_LIMIT = 256 };

json_object *history_new(void);
bool history_is_valid(json_object *history);
/* Made on first use. */
json_object *history_port(json_object *history, const char *name);
void history_add_event(json_object *history, int64_t now, const char *id, const char *format, ...)
    PRINTF_LIKE(4);
