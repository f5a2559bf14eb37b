/* The calling end of a connection, which carries one request and one reply: a line of JSON each. */
#pragma once

#include "lib/messages/message.h"

#include <sys/socket.h>

/* The reply, or NULL with errno set. */
json_object *wire_call(const struct sockaddr *address, socklen_t address_size, json_object *request,
                       size_t reply_limit, int64_t deadline);
/* The same for lines, with no JSON. */
char *wire_exchange(const struct sockaddr *address, socklen_t address_size, const char *line,
                    size_t reply_limit, int64_t deadline);
