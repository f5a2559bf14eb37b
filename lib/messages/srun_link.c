#include "lib/messages/srun_link.h"

#include "lib/util/deadline.h"

#include <netdb.h>

/* Root reads it, from a program of the user's. */
enum { SRUN_REPLY_LIMIT = 256 };

json_object *srun_call(const struct srun_link *link, json_object *message, int wait_ms)
{
    put_text(message, "node", link->node);
    put_text(message, "secret", link->secret);
    AUTO_FREE char *port = text_format("%d", link->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM,
                             .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    if (!link->port || !link->address || getaddrinfo(link->address, port, &hints, &found) != 0)
        return NULL;
    json_object *reply = wire_call(found->ai_addr, found->ai_addrlen, message, SRUN_REPLY_LIMIT,
                                   deadline_in(wait_ms));
    freeaddrinfo(found);
    if (!text_equal(field_text(reply, "type"), "ok"))
        release_json(&reply);
    return reply;
}
