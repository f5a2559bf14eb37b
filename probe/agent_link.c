#include "probe/agent_link.h"

#include "probe/agent_start.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { NOTICE_LIMIT_MS = 100, STARTING_TRIES = 5, STARTING_PAUSE_MS = 10 };

/* An abstract name, which containers share with their node. */
static struct sockaddr_un address = {.sun_family = AF_UNIX};
static size_t address_size;

static bool is_stopped(pid_t pid)
{
    char path[48];
    char line[64] = "";
    copy_text(copy_number(copy_text(path, "/proc/"), (uint64_t)pid), "/stat");
    long file = SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    SYSTEM_CALL(SYS_read, file, line, sizeof line - 1);
    SYSTEM_CALL(SYS_close, file);
    for (const char *at = line; *at; at++)
        if (after(at, ") T") || after(at, ") t"))
            return true;
    return false;
}

/* Anyone can listen on such a name, and the environment is not for other users' eyes. */
static bool is_own_running_agent(long socket)
{
    struct ucred peer = {0};
    return SYSTEM_CALL(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer,
                       &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == (uid_t)SYSTEM_CALL(SYS_geteuid) && !is_stopped(peer.pid);
}

bool agent_connect(struct link *link, int limit_ms)
{
    link->deadline = clock_ms() + limit_ms;
    link->socket = SYSTEM_CALL(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (link->socket < 0)
        return false;
    long result = 0;
    while ((result = SYSTEM_CALL(SYS_connect, link->socket, &address, address_size)) == -EAGAIN &&
           clock_ms() < link->deadline)
        pause_ms(1);
    if (result == 0 && is_own_running_agent(link->socket))
        return true;
    agent_disconnect(link);
    return false;
}

void agent_disconnect(const struct link *link)
{
    SYSTEM_CALL(SYS_close, link->socket);
}

/* The entry with the highest number below `bound`, which it lowers; or NULL. */
static const char *next_agent(uint64_t *bound)
{
    const char *best = NULL;
    uint64_t highest = 0;
    for (char **entry = &environ ? environ : NULL; entry && *entry; entry++) {
        const char *value = after(*entry, AGENT_VARIABLE_START);
        while (value && *value && *value++ != '=')
            continue;
        if (value && number_in(value) < *bound && number_in(value) > highest) {
            best = *entry;
            highest = number_in(value);
        }
    }
    *bound = highest;
    return best;
}

/* Adds the text up to `end` to the socket's name. */
static void add_to_address(const char *text, char end)
{
    for (; text && *text && *text != end && address_size < sizeof address; text++)
        ((char *)&address)[address_size++] = *text;
}

static void begin_address(const char *text, char end)
{
    address_size = offsetof(struct sockaddr_un, sun_path) + 1;
    add_to_address(text, end);
}

/* Each of Slurm's steps has an agent of its own, as Slurm kills what a step leaves behind. */
static bool find_agent_of_run(struct link *link, int limit_ms)
{
    if (!variable_value(RUN_VARIABLE))
        return false;
    begin_address(variable_value(RUN_VARIABLE), ' ');
    add_to_address(variable_value("SLURM_JOB_ID"), '\0');
    add_to_address(".", '\0');
    add_to_address(variable_value("SLURM_STEP_ID"), '\0');
    for (int i = 0; i < STARTING_TRIES; i++) {
        if (agent_connect(link, limit_ms))
            return true;
        if (agent_start(&address, address_size))
            return agent_connect(link, limit_ms);
        /* Another rank has bound the name, and is about to listen. */
        pause_ms(i * STARTING_PAUSE_MS);
    }
    return false;
}

bool agent_find(struct link *link, int limit_ms)
{
    uint64_t bound = UINT64_MAX;
    for (const char *entry = NULL; (entry = next_agent(&bound));) {
        begin_address(entry, '=');
        if (agent_connect(link, limit_ms))
            return true;
    }
    return find_agent_of_run(link, limit_ms);
}

static bool transfer(const struct link *link, bool sends, char *bytes, size_t size)
{
    while (size) {
        long done = SYSTEM_CALL(sends ? SYS_sendto : SYS_recvfrom, link->socket, bytes, size,
                                sends ? MSG_NOSIGNAL : 0);
        int64_t left = done == -EAGAIN ? link->deadline - clock_ms() : 0;
        if (done <= 0 && left <= 0)
            return false;
        struct pollfd wanted = {(int)link->socket, sends ? POLLOUT : POLLIN, 0};
        if (done < 0)
            SYSTEM_CALL(SYS_poll, &wanted, 1, left);
        bytes += done > 0 ? done : 0;
        size -= done > 0 ? (size_t)done : 0;
    }
    return true;
}

bool agent_send(const struct link *link, struct question_header *header, const void *rest,
                size_t size)
{
    uint32_t length = (uint32_t)(sizeof *header + size);
    header->version = FLAT_VERSION;
    return transfer(link, true, (char *)&length, sizeof length) &&
           transfer(link, true, (char *)header, sizeof *header) &&
           transfer(link, true, (char *)rest, size);
}

bool agent_receive(const struct link *link, void *bytes, size_t size)
{
    return transfer(link, false, bytes, size);
}

bool agent_notify(struct link *link, enum question_kind kind)
{
    if (!agent_connect(link, NOTICE_LIMIT_MS))
        return false;
    agent_send(link, &(struct question_header){.kind = kind}, NULL, 0);
    return true;
}
