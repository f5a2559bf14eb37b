/* libfabric endpoints, of the kind that an MPI would open. */
#pragma once

#include "lib/ping/adapters.h"

enum { MESSAGE_LIMIT = 1 << 20 };

/* The providers that offer such an endpoint, the preferred one first. */
struct strings endpoint_providers(void);

/* In the order of the host's adapters. */
struct endpoints {
    struct opened {
        struct endpoint *endpoint; /* NULL for an adapter that has a problem */
    } * items;
    size_t count;
};

/* One on each fabric adapter, or else on TCP; adds those to `host`. The texts may be NULL. */
struct endpoints endpoints_open(struct host *host, const char *provider, const char *names);
bool endpoint_choose_peer(struct endpoint *endpoint, const char *address);

/* Both give up at the deadline. The content does not matter, so there is only a size. */
bool endpoint_send(struct endpoint *endpoint, uint64_t tag, size_t size, int64_t deadline);
bool endpoint_receive(struct endpoint *endpoint, uint64_t tag, size_t *size, int64_t deadline);
/* Lets the provider move what it still holds. */
void endpoint_progress(struct endpoint *endpoint);
