#include "probe/agent_start.h"

#include "lib/messages/flat_layout.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/sched.h>
#include <linux/wait.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* Forks again, so that the agent is no child of the program's. */
static _Noreturn void become_agent(long listener, const char *folder, long starter)
{
    char path[PATH_MAX + sizeof "/agent"];
    char number[24];
    copy_text(copy_text(path, folder), "/agent");
    copy_number(number, (uint64_t)starter);
    char *argv[] = {path, number, NULL};
    char *environment[] = {*slot_of(environ, RUN_VARIABLE), NULL};
    SYSTEM_CALL(SYS_setsid);
    if (SYSTEM_CALL(SYS_fork) == 0) {
        SYSTEM_CALL(SYS_dup2, listener, STDIN_FILENO);
        SYSTEM_CALL(SYS_fcntl, STDIN_FILENO, F_SETFD, 0);
        /* Where its libraries are missing, the loader must not say so in the program's output. */
        SYSTEM_CALL(SYS_close, STDERR_FILENO);
        SYSTEM_CALL(SYS_execve, path, argv, environment);
    }
    for (;;)
        SYSTEM_CALL(SYS_exit_group, 0);
}

/*
 * The child runs none of the program's handlers, and its end sends the program no SIGCHLD. A
 * debugger would take such a child for a thread.
 */
static bool spawn(long listener, const char *folder)
{
    uint64_t all = UINT64_MAX;
    uint64_t before = 0;
    long self = SYSTEM_CALL(SYS_getpid);
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    long child = SYSTEM_CALL(SYS_clone, CLONE_UNTRACED);
    if (child == 0)
        become_agent(listener, folder, self);
    if (child > 0)
        SYSTEM_CALL(SYS_wait4, child, NULL, __WCLONE);
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
    return child > 0;
}

bool agent_start(const struct sockaddr_un *address, size_t size)
{
    const char *folder = variable_value(FOLDER_VARIABLE);
    if (!folder || length_of(folder) >= PATH_MAX)
        return false;
    long listener = SYSTEM_CALL(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK);
    bool started = SYSTEM_CALL(SYS_bind, listener, address, size) == 0 &&
                   SYSTEM_CALL(SYS_listen, listener, SOMAXCONN) == 0 && spawn(listener, folder);
    SYSTEM_CALL(SYS_close, listener);
    return started;
}
