/* The calling end of a connection, which carries one request and one reply: a line of JSON each. */
#pragma once

#include "lib/messages/message.h"
#include "lib/report/finding.h"

#include <sys/socket.h>

enum { REPLY_LIMIT = 4 << 20, DAEMON_WAIT_MS = 400 };

/* The reply, or NULL with errno set. */
json_object *wire_call(const struct sockaddr *address, socklen_t address_size, json_object *request,
                       size_t reply_limit, int64_t deadline);
/* The same for lines, with no JSON. */
char *wire_exchange(const struct sockaddr *address, socklen_t address_size, const char *line,
                    size_t reply_limit, int64_t deadline);
/*
 * Releases the request, and returns the daemon's reply. Otherwise NULL, and `findings`, if given,
 * is told why and with what effect.
 */
json_object *daemon_call(json_object *request, struct findings *findings, const char *effect);
/* Releases the message, and waits for nothing. False if it could not be left for the daemon. */
bool daemon_tell(json_object *message);
