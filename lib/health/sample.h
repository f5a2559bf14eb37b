/* One reading of the node's fabric ports. A sick adapter can block a read for ever. */
#pragma once

#include "lib/policy/config.h"
#include "lib/util/fields.h"

enum { SAMPLE_LIMIT_MS = 3000 };

/* For a child process with a deadline. Writes what it reads as it goes; takes the configuration. */
int sample_write(void *config);
/* From that output, whole or not, to an object with the ports by name. NULL if there is none. */
json_object *sample_parse(const char *output);
/* Both, for a caller that can wait. */
json_object *sample_take(const struct config *config, int limit_ms);

/* Whether the kind of port is one that a node has only for its fabric. */
bool kind_is_dedicated(const char *kind);
