/* Simulated ranks that all send to their right, synchronously. */
#pragma once

#include "lib/waits/calls.h"
#include "lib/waits/waits.h"

#include <string.h>

enum { RANKS_PER_NODE = 128 };

/* One node's waits, as its agent would send them. */
static inline char *ring_waits(int node, int nodes)
{
    static const struct call calls[] = {RECORDED_CALLS};
    int ssend = 0;
    while (strcmp(calls[ssend].name, "Ssend") != 0)
        ssend++;
    int size = nodes * RANKS_PER_NODE;
    AUTO_WAITS struct waits own = {0};
    for (int seat = 0; seat < RANKS_PER_NODE; seat++) {
        int rank = node * RANKS_PER_NODE + seat;
        int right = (rank + 1) % size;
        *APPEND(&own.waiters) = (struct waiter){rank, WAITS_FOR_ALL, ssend};
        *APPEND(&own.seats) = (struct seat){rank, {WORLD_ID}, rank, size};
        *APPEND(&own.operations) =
            (struct operation){seat, OPERATION_SEND, ssend, true, right, 0, 1};
        *APPEND(&own.channels) = (struct channel){seat, right, 0, 1, 0};
    }
    return waits_write(&own);
}
