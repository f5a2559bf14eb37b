#include "lib/messages/srun_link.h"

#include "lib/messages/wire.h"
#include "lib/util/deadline.h"
#include "lib/util/quiet_thread.h"

#include <netdb.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define SECRET_KEY "secret"

/* Root reads it, from a program of the user's. */
enum { SRUN_REPLY_LIMIT = 256 };
/* TCP tries to connect again after 1 s, and then after 2 s more. */
enum { FIRST_RETRY_MS = 1000, SECOND_RETRY_MS = 3500, POSTING_MS = 5 };

struct parcel {
    struct addrinfo *address;
    char *line;
    int64_t deadline;
};

static atomic_bool has_missed;
static atomic_int parcels_under_way;

const struct type SRUN_LINK_TYPE =
    RECORD(srun_link, MEMBER(srun_link, address), MEMBER(srun_link, port),
           MEMBER(srun_link, secret), MEMBER(srun_link, nodes));

struct addrinfo *srun_link_resolve(const struct srun_link *link)
{
    AUTO_FREE char *port = text_format("%d", link->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM,
                             .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    return link->port && link->address && !getaddrinfo(link->address, port, &hints, &found) ? found
                                                                                            : NULL;
}

int srun_retries_ms(int nodes)
{
    return nodes > WIDE_STEP_NODES ? SECOND_RETRY_MS : FIRST_RETRY_MS;
}

json_object *srun_ask(const struct srun_link *link, json_object *message, int wait_ms)
{
    AUTO_JSON json_object *request = message;
    put_text(request, SECRET_KEY, link->secret);
    struct addrinfo *found = srun_link_resolve(link);
    if (!found)
        return NULL;
    json_object *reply =
        wire_call(found->ai_addr, found->ai_addrlen, request, SRUN_REPLY_LIMIT,
                  deadline_in(wait_ms + (has_missed ? 0 : srun_retries_ms(link->nodes))));
    has_missed = !reply;
    freeaddrinfo(found);
    return reply;
}

bool srun_send(const struct srun_link *link, json_object *message, int wait_ms)
{
    AUTO_JSON json_object *reply = srun_ask(link, message, wait_ms);
    return message_is(reply, "ok");
}

/* Uses no JSON, whose locks a child that is forked meanwhile would inherit. */
static void *carry(void *argument)
{
    struct parcel *parcel = argument;
    AUTO_FREE char *reply = wire_exchange(parcel->address->ai_addr, parcel->address->ai_addrlen,
                                          parcel->line, SRUN_REPLY_LIMIT, parcel->deadline);
    has_missed = !reply;
    freeaddrinfo(parcel->address);
    free(parcel->line);
    free(parcel);
    parcels_under_way--;
    return NULL;
}

bool srun_post(const struct srun_link *link, json_object *message)
{
    AUTO_JSON json_object *request = message;
    put_text(request, SECRET_KEY, link->secret);
    struct addrinfo *address = srun_link_resolve(link);
    if (!address)
        return false;
    struct parcel *parcel = allocate(sizeof *parcel);
    *parcel = (struct parcel){address, text_format("%s\n", object_line(request)),
                              deadline_in(SRUN_WAIT_MS + srun_retries_ms(link->nodes))};
    pthread_t thread;
    parcels_under_way++;
    if (!quiet_thread_start(&thread, carry, parcel))
        carry(parcel);
    else if (!quiet_thread_join(thread, POSTING_MS))
        return false;
    return !has_missed;
}

void srun_await_posts(void)
{
    while (parcels_under_way)
        sleep_ms(POSTING_MS);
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
