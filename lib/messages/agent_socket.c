#include "lib/messages/agent_socket.h"

#include "lib/util/deadline.h"
#include "lib/util/process.h"
#include "lib/util/text.h"

#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <sys/un.h>
#include <unistd.h>

char *agent_socket_new_name(void)
{
    unsigned long long number = 0;
    return getrandom(&number, sizeof number, GRND_NONBLOCK) == sizeof number
               ? text_format(AGENT_VARIABLE_START "%016llX", number)
               : NULL;
}

/* The name is abstract: it leaves no file behind, and containers share it with their node. */
static int open_with(const char *name, int (*attach)(int, __CONST_SOCKADDR_ARG, socklen_t))
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address.sun_path - 1);
    memcpy(address.sun_path + 1, name, length);
    int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (attach(link, (struct sockaddr *)&address,
               (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length)) < 0)
        close_descriptor(&link);
    return link;
}

int agent_socket_listen(const char *name)
{
    int listener = open_with(name, bind);
    if (listen(listener, SOMAXCONN) < 0)
        close_descriptor(&listener);
    return listener;
}

int agent_socket_accept(int listener, struct ucred *caller)
{
    int link = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (getsockopt(link, SOL_SOCKET, SO_PEERCRED, caller, &(socklen_t){sizeof *caller}) < 0 ||
        (caller->uid != getuid() && caller->uid != 0))
        close_descriptor(&link);
    return link;
}

int agent_socket_connect(const char *name, uid_t user)
{
    struct ucred peer;
    int link = open_with(name, connect);
    if (getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0 ||
        peer.uid != user)
        close_descriptor(&link);
    return link;
}

void agent_socket_tell(const char *name, enum question_kind notice)
{
    AUTO_CLOSE int link = open_with(name, connect);
    if (link >= 0)
        question_send(link, &(struct question){.header.kind = notice}, deadline_in(0));
}

void agent_socket_dismiss(const char *name, uid_t user)
{
    struct ucred peer;
    AUTO_CLOSE int link = agent_socket_connect(name, user);
    if (getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0)
        return;
    question_send(link, &(struct question){.header.kind = NOTICE_TASKS_ENDED}, deadline_in(0));
    /* A stopped one may hold the step's output open, and without cgroups Slurm does not find it. */
    if (peer.pid > 0 && process_is_named(peer.pid, "agent"))
        kill(peer.pid, SIGCONT);
}
