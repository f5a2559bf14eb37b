/* A node's line to its step's srun. */
#pragma once

#include "lib/messages/wire.h"

enum { SRUN_WAIT_MS = 200 };

/* The texts are borrowed. */
struct srun_link {
    const char *address; /* numeric, so that no name service is waited for */
    int port;
    const char *secret, *node;
};

/* Signs the message with the node and the secret. Returns srun's reply, or NULL. */
json_object *srun_call(const struct srun_link *link, json_object *message, int wait_ms);
