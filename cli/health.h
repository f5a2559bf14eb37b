/* What `status` shares with `health`. */
#pragma once

#include "lib/util/fields.h"
#include "lib/util/installation.h"

/* libfabric sleeps and sets signal handlers when it is loaded, so it has a program of its own. */
#define FABRIC_HELPER LIBEXEC_DIRECTORY "/fabric-helper"

void show_ports(json_object *ports);
