#include "lib/messages/server.h"

#include "lib/util/deadline.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

enum { ACCEPT_PAUSE_MS = 50 };

struct client {
    LIST_ENTRY(client) link;
    struct server *server;
    int socket;
    struct ucred caller;
    struct event *io, *expiry;
    struct evbuffer *buffer; /* the request, then the reply */
    bool replying;
    TAILQ_ENTRY(client) turn;
    json_object *deferred; /* its request, while it waits for its turn */
};

struct server {
    struct server_rules rules;
    struct event_base *events;
    struct evconnlistener *listener;
    struct event *resume, *next_turn;
    LIST_HEAD(, client) clients;
    TAILQ_HEAD(, client) patient;
    int count; /* of the clients */
};

static void drop(struct client *client)
{
    struct server *server = client->server;
    LIST_REMOVE(client, link);
    if (server->count-- == server->rules.clients && server->rules.queues)
        evconnlistener_enable(server->listener);
    if (client->deferred)
        TAILQ_REMOVE(&server->patient, client, turn);
    json_object_put(client->deferred);
    event_free(client->io);
    event_free(client->expiry);
    evbuffer_free(client->buffer);
    close(client->socket);
    free(client);
}

static void on_expiry(evutil_socket_t unused, short what, void *client)
{
    drop(client);
}

static void on_ready(evutil_socket_t socket, short what, void *argument);

static void wait_for(struct client *client, short what)
{
    event_assign(client->io, client->server->events, client->socket, what, on_ready, client);
    event_add(client->io, NULL);
}

static void send_reply(struct client *client)
{
    size_t left = evbuffer_get_length(client->buffer);
    /* The reply is held back for the shutdown, so that TCP sends one packet for both. */
    ssize_t sent =
        send(client->socket, evbuffer_pullup(client->buffer, -1), left, MSG_NOSIGNAL | MSG_MORE);
    if ((size_t)sent == left || (sent < 0 && errno != EAGAIN)) {
        shutdown(client->socket, SHUT_WR);
        drop(client);
        return;
    }
    evbuffer_drain(client->buffer, sent > 0 ? (size_t)sent : 0);
    wait_for(client, EV_WRITE);
}

static void reply_with(struct client *client, json_object *reply)
{
    evbuffer_drain(client->buffer, SIZE_MAX);
    evbuffer_add_printf(client->buffer, "%s\n", object_line(reply));
    json_object_put(reply);
    client->replying = true;
    send_reply(client);
}

/* One in each pass of the loop, so that an urgent request waits for one at most. */
static void on_turn(evutil_socket_t unused, short what, void *argument)
{
    struct server *server = argument;
    struct client *client = TAILQ_FIRST(&server->patient);
    if (!client)
        return;
    TAILQ_REMOVE(&server->patient, client, turn);
    AUTO_JSON json_object *request = client->deferred;
    client->deferred = NULL;
    reply_with(client, server->rules.answer(request, &client->caller, server->rules.context));
    evtimer_add(server->next_turn, &(struct timeval){0});
}

static void take_line(struct client *client, const char *line)
{
    struct server *server = client->server;
    AUTO_JSON json_object *request = object_parse(line);
    const char *type = field_text(request, "type");
    if (!type) {
        reply_with(
            client,
            message_error("a request is one JSON object on one line, with \"v\" and \"type\""));
    } else if (field_number(request, "v", 0) != WIRE_VERSION) {
        reply_with(client,
                   message_error("only messages with \"v\": %d are understood", WIRE_VERSION));
    } else if (text_equal(type, server->rules.patient_type)) {
        client->deferred = json_object_get(request);
        TAILQ_INSERT_TAIL(&server->patient, client, turn);
        evtimer_add(server->next_turn, &(struct timeval){0});
    } else {
        reply_with(client, server->rules.answer(request, &client->caller, server->rules.context));
    }
}

static void read_request(struct client *client)
{
    size_t limit = client->server->rules.request_limit;
    size_t length = evbuffer_get_length(client->buffer);
    int got = evbuffer_read(client->buffer, client->socket, (int)(limit - length));
    if (got == 0 || (got < 0 && errno != EAGAIN)) {
        drop(client);
        return;
    }
    AUTO_FREE char *line = evbuffer_readln(client->buffer, NULL, EVBUFFER_EOL_LF);
    if (line)
        take_line(client, line);
    else if (evbuffer_get_length(client->buffer) >= limit)
        reply_with(client, message_error("a request may have at most %zu bytes", limit));
    else
        wait_for(client, EV_READ);
}

static void on_ready(evutil_socket_t socket, short what, void *argument)
{
    struct client *client = argument;
    if (client->replying)
        send_reply(client);
    else
        read_request(client);
}

static bool has_room_for(const struct server *server, uid_t uid)
{
    if (uid == 0)
        return true;
    int own = 0;
    int all = 0;
    for (struct client *client = LIST_FIRST(&server->clients); client;
         client = LIST_NEXT(client, link)) {
        own += client->caller.uid == uid;
        all += client->caller.uid != 0;
    }
    return own < server->rules.clients_per_user && all < server->rules.clients;
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t socket,
                      struct sockaddr *address, int size, void *argument)
{
    struct server *server = argument;
    struct ucred caller = {.uid = (uid_t)-1, .gid = (gid_t)-1};
    if (address->sa_family == AF_UNIX)
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &caller, &(socklen_t){sizeof caller});
    bool admitted = server->rules.queues || has_room_for(server, caller.uid);
    if (++server->count == server->rules.clients && server->rules.queues)
        evconnlistener_disable(listener);

    struct client *client = allocate(sizeof *client);
    *client = (struct client){.server = server, .socket = socket, .caller = caller};
    client->io = must(event_new(server->events, socket, EV_READ, on_ready, client));
    client->expiry = must(evtimer_new(server->events, on_expiry, client));
    client->buffer = must(evbuffer_new());
    LIST_INSERT_HEAD(&server->clients, client, link);
    struct timeval allowed = timeval_of(server->rules.client_ms);
    evtimer_add(client->expiry, &allowed);
    if (admitted)
        read_request(client);
    else
        reply_with(client, message_error("too many connections"));
}

static void on_resume(evutil_socket_t unused, short what, void *listener)
{
    evconnlistener_enable(listener);
}

/* Out of descriptors: the queue stays readable, so trying again at once would spin. */
static void on_accept_error(struct evconnlistener *listener, void *argument)
{
    struct server *server = argument;
    struct timeval pause = timeval_of(ACCEPT_PAUSE_MS);
    evconnlistener_disable(listener);
    evtimer_add(server->resume, &pause);
}

struct server *server_create(struct event_base *events, int listener, struct server_rules rules)
{
    struct server *server = allocate(sizeof *server);
    *server = (struct server){.rules = rules, .events = events};
    TAILQ_INIT(&server->patient);
    server->next_turn = must(evtimer_new(events, on_turn, server));
    evutil_make_socket_nonblocking(listener);
    server->listener = must(evconnlistener_new(
        events, on_accept, server, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, listener));
    server->resume = must(evtimer_new(events, on_resume, server->listener));
    evconnlistener_set_error_cb(server->listener, on_accept_error);
    return server;
}

void server_destroy(struct server *server)
{
    if (!server)
        return;
    for (struct client *client = LIST_FIRST(&server->clients), *next; client; client = next) {
        next = LIST_NEXT(client, link);
        drop(client);
    }
    event_free(server->resume);
    event_free(server->next_turn);
    evconnlistener_free(server->listener);
    free(server);
}
