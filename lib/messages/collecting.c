#include "lib/messages/collecting.h"

#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/random.h>
#include <unistd.h>

enum { MESSAGE_LIMIT = 256 << 10, CLIENT_MS = 2000, CLIENTS = 512, SECRET_BYTES = 16 };

static bool bind_port(int listener, int family, int port)
{
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = six.sin6_port};
    return family == AF_INET6 ? bind(listener, (struct sockaddr *)&six, sizeof six) == 0
                              : bind(listener, (struct sockaddr *)&four, sizeof four) == 0;
}

static int listen_in_range(int family, const uint16_t *range, int *port)
{
    int first = range ? range[0] : 0;
    int count = first ? range[1] - first + 1 : 1;
    for (int tried = 0; tried < count; tried++) {
        int listener = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (listener < 0)
            return -1;
        struct sockaddr_in6 bound = {0};
        setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
        /* One wake-up for a connection and its message. */
        setsockopt(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){CLIENT_MS / 1000}, sizeof(int));
        if (bind_port(listener, family, first + (getpid() + tried) % count) &&
            listen(listener, INT_MAX) == 0 &&
            getsockname(listener, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) == 0) {
            *port = ntohs(bound.sin6_port);
            return listener;
        }
        close(listener);
    }
    return -1;
}

void collecting_listen(struct collecting *collecting, const uint16_t *range)
{
    unsigned char secret[SECRET_BYTES];
    collecting->listener = -1;
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        return;
    for (size_t i = 0; i < sizeof secret; i++)
        text_append(&collecting->link.secret, "%02x", secret[i]);
    collecting->listener = listen_in_range(AF_INET6, range, &collecting->link.port);
    if (collecting->listener < 0)
        collecting->listener = listen_in_range(AF_INET, range, &collecting->link.port);
}

static json_object *answer(json_object *message, const struct ucred *caller, void *argument)
{
    const struct collecting *collecting = argument;
    if (!srun_is_signed(message, collecting->link.secret))
        return message_error("this is not the step's secret");
    json_object *reply = collecting->take(message, collecting->context);
    return reply ? reply : message_new("ok");
}

void collecting_serve(struct collecting *collecting, struct event_base *events)
{
    collecting->server =
        server_create(events, collecting->listener,
                      (struct server_rules){MESSAGE_LIMIT, CLIENT_MS, .clients = CLIENTS, answer,
                                            collecting, .queues = true});
    collecting->listener = -1;
}

void collecting_drain(struct event_base *events)
{
    event_base_loop(events, EVLOOP_NONBLOCK);
}

void collecting_stop(struct collecting *collecting)
{
    server_destroy(collecting->server);
    collecting->server = NULL;
    close_descriptor(&collecting->listener);
}
