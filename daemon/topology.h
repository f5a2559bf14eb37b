/* The node's hardware topology, discovered once and left in TOPOLOGY_FILE for the ranks. */
#pragma once

#include "lib/util/fields.h"

/* Returns a description for `status`. On failure, a file from an earlier run stays in place. */
json_object *topology_publish(void);
