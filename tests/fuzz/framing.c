/* The server's framing, over a Unix socket of the target's own. */
#include "lib/messages/server.h"
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <sys/un.h>
#include <unistd.h>

enum { REQUEST_LIMIT = 256, CLIENTS = 3, PASSES = 4 };

static json_object *echo(json_object *request, const struct ucred *caller, void *context)
{
    REQUIRE(field_number(request, "v", 0) == WIRE_VERSION && caller->pid == getpid());
    return json_object_get(request);
}

static void serve(struct event_base *events)
{
    for (int i = 0; i < PASSES; i++)
        event_base_loop(events, EVLOOP_NONBLOCK);
}

/* A whole line, or too much without one, gets one line in reply. Anything less gets nothing. */
static void check_reply(int client, const struct input *input)
{
    char reply[16 * REQUEST_LIMIT];
    bool is_due = input->size >= REQUEST_LIMIT || memchr(input->bytes, '\n', input->size);
    ssize_t got = recv(client, reply, sizeof reply, 0);
    REQUIRE(is_due ? got > 0 && memchr(reply, '\n', (size_t)got) == reply + got - 1
                   : got < 0 && errno == EAGAIN);
}

/* Each client sends the input in pieces of another size, and the first hangs up at once. */
TARGET(framing)
{
    struct event_base *events = must(event_base_new());
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    /* Without a name, the kernel picks an unused one. */
    REQUIRE(bind(listener, (struct sockaddr *)&address, sizeof address.sun_family) == 0 &&
            listen(listener, CLIENTS) == 0 &&
            getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    struct server *server = server_create(
        events, listener,
        (struct server_rules){REQUEST_LIMIT, 60000, CLIENTS, CLIENTS, echo, NULL, "patient"});
    for (size_t i = 0; i < CLIENTS; i++) {
        AUTO_CLOSE int client = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
        REQUIRE(connect(client, (struct sockaddr *)&address, size) == 0);
        size_t piece = input->size / (i * i + 1) + 1;
        for (size_t at = 0; at < input->size; at += piece) {
            size_t left = input->size - at;
            send(client, input->bytes + at, left < piece ? left : piece, MSG_NOSIGNAL);
            if (i > 0)
                serve(events);
        }
        if (i > 0)
            check_reply(client, input);
    }
    server_destroy(server);
    event_base_free(events);
}
