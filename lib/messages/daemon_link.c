#include "lib/messages/daemon_link.h"

#include "lib/messages/wire.h"
#include "lib/report/ids.h"
#include "lib/util/deadline.h"
#include "lib/util/paths.h"

#include <errno.h>
#include <string.h>
#include <sys/un.h>

static const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = SOCKET_FILE};

json_object *daemon_call(json_object *request, struct findings *findings, const char *effect)
{
    json_object *reply = wire_call((const struct sockaddr *)&address, sizeof address, request,
                                   REPLY_LIMIT, deadline_in(DAEMON_WAIT_MS));
    const char *reason = reply ? field_text(reply, "error") : strerror(errno);
    json_object_put(request);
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

bool daemon_tell(json_object *message)
{
    AUTO_FREE char *line = text_format("%s\n", object_line(message));
    json_object_put(message);
    AUTO_CLOSE int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return peer >= 0 && connect(peer, (const struct sockaddr *)&address, sizeof address) == 0 &&
           send(peer, line, strlen(line), MSG_NOSIGNAL) == (ssize_t)strlen(line);
}
