/* The serving end of the wire, shared by the daemon and srun. No caller can hold up another. */
#pragma once

#include "lib/messages/wire.h"

#include <event2/event.h>

struct server_rules {
    size_t request_limit;
    int client_ms;        /* from accepting a connection to closing it, whatever it does */
    int clients_per_user; /* root is exempt */
    int clients;          /* of all users but root together */
    /* `caller` comes from the kernel; on TCP its uid is -1. The server releases the reply. */
    json_object *(*answer)(json_object *request, const struct ucred *caller, void *context);
    void *context;
    const char *patient_type; /* requests that let all others go first, or NULL */
    bool queues; /* callers past `clients` wait in the kernel's queue, whoever they are */
};

/* Takes over a listening socket. */
struct server *server_create(struct event_base *events, int listener, struct server_rules rules);
void server_destroy(struct server *server);
