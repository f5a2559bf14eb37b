/* A node's connection to its step's srun, or to `mpi-diag run`, which stands in for that. */
#pragma once

#include "lib/messages/message.h"

enum {
    SRUN_WAIT_MS = 200,
    /* More nodes than this can fill a listener's queue, which holds 128 on older kernels. */
    WIDE_STEP_NODES = 100,
};

struct srun_link {
    char *address; /* numeric, so that no name service is waited for */
    int port;      /* 0 where there is no srun, as in a batch step */
    char *secret;
    int nodes; /* that may all call at once */
};
extern const struct type SRUN_LINK_TYPE;

/* For freeaddrinfo; NULL if it leads nowhere. */
struct addrinfo *srun_link_resolve(const struct srun_link *link);
/* The time that TCP is given to try again, in a step of so many nodes. */
int srun_retries_ms(int nodes);
/*
 * Signs the message with the secret, and releases it. True if srun took it. The time for TCP's
 * retries is added to `wait_ms`, unless srun has missed the latest message.
 */
bool srun_send(const struct srun_link *link, json_object *message, int wait_ms);
/* The same, for one with a reply; NULL if none came. */
json_object *srun_ask(const struct srun_link *link, json_object *message, int wait_ms);
/* The same, for one that is not worth a wait. False if a thread is still trying after a moment. */
bool srun_post(const struct srun_link *link, json_object *message);
/* Waits until all such threads are through. */
void srun_await_posts(void);
/* In srun. */
bool srun_is_signed(json_object *message, const char *secret);
