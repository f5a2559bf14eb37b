/* A node's connection to its step's srun, or to `mpi-diag run`, which stands in for that. */
#pragma once

#include "lib/messages/message.h"

enum { SRUN_WAIT_MS = 200 };

struct srun_link {
    char *address; /* numeric, so that no name service is waited for */
    int port;      /* 0 where there is no srun, as in a batch step */
    char *secret;
};
extern const struct type SRUN_LINK_TYPE;

/* For freeaddrinfo; NULL if it leads nowhere. */
struct addrinfo *srun_link_resolve(const struct srun_link *link);
/* Signs the message with the secret, and releases it. True if srun took it. */
bool srun_send(const struct srun_link *link, json_object *message, int wait_ms);
/* The same, for one with a reply; NULL if none came. */
json_object *srun_ask(const struct srun_link *link, json_object *message, int wait_ms);
/* In srun. */
bool srun_is_signed(json_object *message, const char *secret);
