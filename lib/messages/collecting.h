/* The end of the nodes' link at which srun, or `mpi-diag run`, collects their messages. */
#pragma once

#include "lib/messages/server.h"
#include "lib/messages/srun_link.h"

struct collecting {
    int listener;
    struct srun_link link; /* its port and secret */
    /* Gets only messages that bear the secret. NULL answers with a plain "ok". */
    json_object *(*take)(json_object *message, void *context);
    void *context;
    struct server *server;
};

/* `range` has the first and last port allowed, or is NULL. The port stays 0 on failure. */
void collecting_listen(struct collecting *collecting, const uint16_t *range);
void collecting_serve(struct collecting *collecting, struct event_base *events);
/* Takes the messages that have arrived, as not every sender waits for its reply. */
void collecting_drain(struct event_base *events);
void collecting_stop(struct collecting *collecting);
