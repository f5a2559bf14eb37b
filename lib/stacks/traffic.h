/*
 * Signs that ranks are exchanging messages: their own sockets' byte counts, what they read and
 * wrote, and the content of the memory that they share. Other traffic on the node plays no part.
 */
#pragma once

#include "lib/stacks/ranks.h"
#include "lib/stacks/snapshot.h"

void traffic_read(struct snapshot *snapshot, const struct rank *ranks, size_t count,
                  const char *sysfs);
