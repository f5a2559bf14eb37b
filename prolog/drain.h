/* Draining is the site's choice, and resuming stays with the administrator. */
#pragma once

#include "lib/util/fields.h"

/* Drains this node if the daemon's reply says so, unless it is out of service for another reason.
 */
void drain_if_ordered(json_object *reply);
