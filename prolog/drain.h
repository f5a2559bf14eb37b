/* Drains and resumes this node as the daemon orders, but never against an administrator. */
#pragma once

#include "lib/messages/to_daemon.h"

/* Nodes that decide at once take turns, which are spread over at most `turns_ms`. */
void drain_if_ordered(const struct drain_order *order, int turns_ms);
/* Lifts mpi-diag's own drain if the node has stayed healthy, or was drained beyond the limit. */
void drain_review(const struct drain_order *order);
