/* Draining is the site's choice, and resuming stays with the administrator. */
#pragma once

#include "lib/messages/to_daemon.h"

/* Drains this node if the daemon's reply says so, unless it is out of service for another reason.
 */
void drain_if_ordered(const struct drain_order *order);
