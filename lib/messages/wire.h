/* Messages: one JSON object on one line, with "v" and "type". Each connection carries one request
 * and one reply. docs/formats.md lists them. */
#pragma once

#include "lib/report/finding.h"

#include <sys/socket.h>

enum { WIRE_VERSION = 1, REPLY_LIMIT = 4 << 20, DAEMON_WAIT_MS = 400 };

json_object *message_new(const char *type);
json_object *message_error(const char *format, ...) PRINTF_LIKE(1);

/* The reply, or NULL with errno set. */
json_object *wire_call(const struct sockaddr *address, socklen_t address_size, json_object *request,
                       size_t reply_limit, int64_t deadline);
/* The daemon's reply. Otherwise NULL, and `findings`, if given, is told why and with what effect.
 */
json_object *daemon_call(json_object *request, struct findings *findings, const char *effect);
