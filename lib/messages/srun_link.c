#include "lib/messages/srun_link.h"

#include "lib/messages/wire.h"
#include "lib/util/deadline.h"

#include <netdb.h>
#include <string.h>

#define SECRET_KEY "secret"

/* Root reads it, from a program of the user's. */
enum { SRUN_REPLY_LIMIT = 256 };

const struct type SRUN_LINK_TYPE = RECORD(srun_link, MEMBER(srun_link, address),
                                          MEMBER(srun_link, port), MEMBER(srun_link, secret));

struct addrinfo *srun_link_resolve(const struct srun_link *link)
{
    AUTO_FREE char *port = text_format("%d", link->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM,
                             .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    return link->port && link->address && !getaddrinfo(link->address, port, &hints, &found) ? found
                                                                                            : NULL;
}

json_object *srun_ask(const struct srun_link *link, json_object *message, int wait_ms)
{
    AUTO_JSON json_object *request = message;
    put_text(request, SECRET_KEY, link->secret);
    struct addrinfo *found = srun_link_resolve(link);
    if (!found)
        return NULL;
    json_object *reply = wire_call(found->ai_addr, found->ai_addrlen, request, SRUN_REPLY_LIMIT,
                                   deadline_in(wait_ms));
    freeaddrinfo(found);
    return reply;
}

bool srun_send(const struct srun_link *link, json_object *message, int wait_ms)
{
    AUTO_JSON json_object *reply = srun_ask(link, message, wait_ms);
    return message_is(reply, "ok");
}

/* In constant time. */
bool srun_is_signed(json_object *message, const char *secret)
{
    const char *offered = field_text(message, SECRET_KEY);
    if (!offered || strlen(offered) != strlen(secret))
        return false;
    unsigned char difference = 0;
    for (size_t i = 0; secret[i]; i++)
        difference |= (unsigned char)(secret[i] ^ offered[i]);
    return difference == 0;
}
