/* One libfabric endpoint, of the kind that an MPI would open. */
#pragma once

#include "lib/util/text.h"

enum { MESSAGE_LIMIT = 1 << 20 };

/* The providers that offer such an endpoint, the preferred one first. */
struct strings endpoint_providers(void);
/* `provider` may be NULL. Returns NULL on failure, and says why in `*problem`. */
struct endpoint *endpoint_open(const char *provider, char **problem);
const char *endpoint_provider(const struct endpoint *endpoint);
/* In hexadecimal. */
char *endpoint_address(const struct endpoint *endpoint);
bool endpoint_choose_peer(struct endpoint *endpoint, const char *address);

/* Both give up at the deadline. The content does not matter, so there is only a size. */
bool endpoint_send(struct endpoint *endpoint, uint64_t tag, size_t size, int64_t deadline);
bool endpoint_receive(struct endpoint *endpoint, uint64_t tag, size_t *size, int64_t deadline);
/* Lets the provider move what it still holds. */
void endpoint_progress(struct endpoint *endpoint);
