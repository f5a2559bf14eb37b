/*
 * Signs that ranks are exchanging messages: their own sockets' byte counts, what they read and
 * wrote, and the content of the memory that they share. Other traffic on the node plays no part.
 */
#pragma once

#include "lib/stacks/ranks.h"
#include "lib/util/fields.h"

/*
 * Adds to a snapshot:
 *   traffic   equal in two snapshots only if nothing that can be seen was sent
 *   adapters  the same for the node's RDMA ports, if a rank has one open
 *   helpers   the CPU time of the ranks' other threads, in seconds
 *   blind     what cannot be seen, if anything
 */
void put_traffic(json_object *snapshot, const struct rank *ranks, size_t count, const char *sysfs);
