#include "cli/run/witness.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/sockets.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Slurm and pkill signal one process after another. */
enum { PATIENCE_MS = 50, ANSWER_LIMIT_MS = 1000 };

static _Noreturn void serve(int link, char **own_words, char **command)
{
    /* So that pkill picks it when it picks the command, and not when it picks mpi-diag. */
    prctl(PR_SET_NAME, "signal-witness");
    for (char **word = own_words; *word && *word != *command; word++)
        memset(*word, ' ', strlen(*word));
    dup2(link, STDIN_FILENO);
    close_descriptors_from(STDIN_FILENO + 1);
    for (int number = 0; read(STDIN_FILENO, &number, sizeof number) == sizeof number;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        bool got = sigtimedwait(&wanted, NULL, &(struct timespec){0, PATIENCE_MS * 1000000L}) > 0;
        send(STDIN_FILENO, &got, sizeof got, MSG_NOSIGNAL);
    }
    _exit(0);
}

struct witness witness_start(char **own_words, char **command)
{
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid == 0)
        serve(ends[1], own_words, command);
    close_descriptor(&ends[1]);
    return (struct witness){pid, ends[0]};
}

bool witness_got(const struct witness *witness, int number)
{
    bool got = false;
    int64_t deadline = deadline_in(ANSWER_LIMIT_MS);
    return socket_send(witness->link, &number, sizeof number, deadline) &&
           socket_receive(witness->link, &got, sizeof got, deadline) && got;
}

void witness_stop(const struct witness *witness)
{
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
}
