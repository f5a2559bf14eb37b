#include "cli/run/waiter.h"

#include "cli/command.h"
#include "cli/run/witness.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 126, NOT_FOUND = 127, SIGNAL_BASE = 128, VERDICT_LIMIT_MS = 10000 };
enum { STATUS_LIMIT = 1 << 20 };

static sigset_t all_signals, callers_mask;
static struct sigaction callers_child_action;

void waiter_prepare(void)
{
    sigfillset(&all_signals);
    sigprocmask(SIG_SETMASK, &all_signals, &callers_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &callers_child_action);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

/* Returns the status to end with. */
static int try_exec(char **command)
{
    sigaction(SIGCHLD, &callers_child_action, NULL);
    sigprocmask(SIG_SETMASK, &callers_mask, NULL);
    execvp(*command, command);
    int status = errno == ENOENT ? NOT_FOUND : CANNOT_RUN;
    const char *hint = !strchr(*command, '=') || status != NOT_FOUND ? ""
                       : text_starts(*command, "hang=")
                           ? ". Keywords follow an equals sign, as in --mpi-diag=hang=600"
                           : ". Set a variable in front of mpi-diag";
    command_warn("cannot run %s: %m%s", *command, hint);
    return status;
}

void waiter_exec(char **command)
{
    _exit(try_exec(command));
}

static void take_default_action(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

static void tell(int link, struct waiter_note note)
{
    send(link, &note, sizeof note, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* As it does SIGHUP under nohup. */
static bool ignores(pid_t command, int number)
{
    AUTO_FREE char *path = text_format("/proc/%d/status", command);
    AUTO_FREE char *status = file_read(path, STATUS_LIMIT);
    const char *mask = status ? strstr(status, "\nSigIgn:") : NULL;
    return mask && (strtoull(strchr(mask, ':') + 1, NULL, 16) >> (number - 1) & 1);
}

static bool asks_to_end(pid_t command, int number)
{
    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
           !ignores(command, number);
}

/* Only a stop that this process was asked for too will be followed by a SIGCONT for it. */
static int wait_for(pid_t command, const struct witness *witness, int link)
{
    int stop_signal = 0;
    for (bool is_stopped = false;;) {
        int number = sigwaitinfo(&all_signals, NULL);
        int status = 0;
        if (asks_to_end(command, number))
            tell(link, (struct waiter_note){0});
        if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU || number == SIGCONT)
            stop_signal = number == SIGCONT ? 0 : number;
        if (number > 0 && number != SIGCHLD &&
            (!witness_got(witness, number) || getpgid(command) != getpgrp()))
            kill(command, number);
        while (waitpid(command, &status, WNOHANG | WUNTRACED | WCONTINUED) == command) {
            if (WIFEXITED(status) || WIFSIGNALED(status))
                return status;
            is_stopped = WIFSTOPPED(status);
        }
        if (is_stopped && stop_signal) {
            take_default_action(stop_signal);
            stop_signal = 0;
        }
    }
}

void waiter_run(char **own_words, char **command, pid_t reporter, int link)
{
    pid_t self = getpid();
    pid_t child = fork();
    /* SIGKILL cannot be passed on, so the kernel is asked to. */
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != self))
        _exit(CANNOT_RUN);
    if (child <= 0) {
        int failure = try_exec(command);
        /* All has been said. */
        tell(link, (struct waiter_note){0});
        _exit(failure);
    }
    struct witness witness = witness_start(own_words, command);
    /* Whoever is at their other ends must see it when the command closes them. */
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    int status = wait_for(child, &witness, link);
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    int code = number ? SIGNAL_BASE + number : WEXITSTATUS(status);
    tell(link, (struct waiter_note){true, code});
    witness_stop(&witness);
    wait_ready(link, POLLIN, deadline_in(VERDICT_LIMIT_MS));
    if (kill(reporter, SIGKILL) == 0)
        waitpid(reporter, NULL, 0);
    /* The command has left its own core, if any. */
    if (number && prctl(PR_SET_DUMPABLE, 0) == 0)
        take_default_action(number);
    _exit(code);
}
