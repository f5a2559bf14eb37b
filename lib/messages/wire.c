#include "lib/messages/wire.h"

#include "lib/report/ids.h"
#include "lib/util/deadline.h"
#include "lib/util/paths.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

json_object *message_new(const char *type)
{
    json_object *message = must(json_object_new_object());
    put_number(message, "v", WIRE_VERSION);
    put_text(message, "type", type);
    return message;
}

json_object *message_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *printable = text_printable(text);
    json_object *message = message_new("error");
    put_text(message, "error", printable);
    return message;
}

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

static bool must_wait(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static bool send_all(int peer, const char *data, int64_t deadline)
{
    for (size_t left = strlen(data); left > 0;) {
        ssize_t sent = send(peer, data, left, MSG_NOSIGNAL);
        if (sent < 0 && (!must_wait() || !wait_ready(peer, POLLOUT, deadline)))
            return false;
        if (sent > 0) {
            data += sent;
            left -= (size_t)sent;
        }
    }
    return true;
}

static json_object *receive(int peer, size_t limit, int64_t deadline)
{
    AUTO_FREE char *line = NULL;
    char block[16384];
    for (size_t length = 0; length < limit && wait_ready(peer, POLLIN, deadline);) {
        ssize_t got =
            recv(peer, block, limit - length < sizeof block ? limit - length : sizeof block, 0);
        if (got == 0)
            errno = ECONNRESET;
        if (got <= 0 && !must_wait())
            return NULL;
        if (got <= 0)
            continue;
        text_append(&line, "%.*s", (int)got, block);
        length += (size_t)got;
        errno = EBADMSG;
        if (memchr(block, '\n', (size_t)got)) {
            json_object *reply = object_parse(line);
            errno = EBADMSG;
            return reply;
        }
    }
    return NULL;
}

json_object *wire_call(const struct sockaddr *address, socklen_t address_size, json_object *request,
                       size_t reply_limit, int64_t deadline)
{
    AUTO_FREE char *line = text_format("%s\n", object_line(request));
    AUTO_CLOSE int peer = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (peer < 0 || !connect_by(peer, address, address_size, deadline) ||
        !send_all(peer, line, deadline))
        return NULL;
    return receive(peer, reply_limit, deadline);
}

json_object *daemon_call(json_object *request, struct findings *findings, const char *effect)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = SOCKET_FILE};
    json_object *reply = wire_call((struct sockaddr *)&address, sizeof address, request,
                                   REPLY_LIMIT, deadline_in(DAEMON_WAIT_MS));
    const char *reason = reply ? field_text(reply, "error") : strerror(errno);
    if (!reason)
        return reply;
    if (findings) {
        struct finding *finding =
            finding_add(findings, ID_DAEMON_UNAVAILABLE, SEVERITY_WARNING, "mpi-diagd %s%s%s",
                        reply ? "declined the request" : "does not answer", effect ? "; " : "",
                        effect ? effect : "");
        finding_evidence(finding, "%s: %s", SOCKET_FILE, reason);
        finding_remedy(finding, "An administrator can check it with: systemctl status mpi-diagd");
    }
    json_object_put(reply);
    return NULL;
}
