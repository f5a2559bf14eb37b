#include "lib/messages/wire.h"

#include "lib/util/deadline.h"
#include "lib/util/sockets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool connect_by(int peer, const struct sockaddr *address, socklen_t size, int64_t deadline)
{
    while (connect(peer, address, size) < 0) {
        /* A failed TCP connection shows at the first send. */
        if (errno == EINPROGRESS)
            return true;
        /* A Unix socket with a full queue cannot be polled. */
        if (errno != EAGAIN || deadline_passed(deadline))
            return false;
        sleep_ms(1);
    }
    return true;
}

static char *receive(int peer, size_t limit, int64_t deadline)
{
    AUTO_FREE char *line = NULL;
    char block[16384];
    for (size_t left = limit, got = 0; left && !deadline_passed(deadline); left -= got) {
        got = socket_receive(peer, block, left < sizeof block ? left : sizeof block, deadline);
        if (!got)
            return NULL;
        text_append(&line, "%.*s", (int)got, block);
        if (memchr(block, '\n', got))
            break;
    }
    errno = ETIMEDOUT;
    return text_copy(line);
}

char *wire_exchange(const struct sockaddr *address, socklen_t address_size, const char *line,
                    size_t reply_limit, int64_t deadline)
{
    AUTO_CLOSE int peer = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (peer < 0 || !connect_by(peer, address, address_size, deadline) ||
        !socket_send(peer, line, strlen(line), deadline))
        return NULL;
    return receive(peer, reply_limit, deadline);
}

json_object *wire_call(const struct sockaddr *address, socklen_t address_size, json_object *request,
                       size_t reply_limit, int64_t deadline)
{
    AUTO_FREE char *line = text_format("%s\n", object_line(request));
    AUTO_FREE char *text = wire_exchange(address, address_size, line, reply_limit, deadline);
    json_object *reply = object_parse(text);
    if (text)
        errno = EBADMSG;
    return reply;
}
