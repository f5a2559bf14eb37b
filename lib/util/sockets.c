#include "lib/util/sockets.h"

#include "lib/util/deadline.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

static bool wait_to_retry(int peer, short event, int64_t deadline)
{
    return (errno == EAGAIN || errno == EINTR) && wait_ready(peer, event, deadline);
}

bool socket_send(int peer, const void *bytes, size_t size, int64_t deadline)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent =
            send(peer, (const char *)bytes + done, size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && !wait_to_retry(peer, POLLOUT, deadline))
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

size_t socket_receive(int peer, void *bytes, size_t most, int64_t deadline)
{
    ssize_t got = 0;
    while ((got = recv(peer, bytes, most, MSG_DONTWAIT)) < 0)
        if (!wait_to_retry(peer, POLLIN, deadline))
            return 0;
    if (got == 0)
        errno = ECONNRESET;
    return (size_t)got;
}
