#include "lib/util/child.h"

#include "lib/util/deadline.h"
#include "lib/util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_WAIT_MS = 100, KILL_WAIT_MS = 10, CANNOT_RUN = 127 };

void close_descriptors_from(int first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    AUTO_STRINGS struct strings open_files = files_matching("/proc/self/fd", "*");
    EACH_STRING (path, &open_files)
        if (text_to_count(path_base(*path), -1) >= first)
            close(text_to_count(path_base(*path), -1));
}

static int open_input(const char *input)
{
    if (!input)
        return open("/dev/null", O_RDONLY);
    int file = memfd_create("input", 0);
    bool filled = file >= 0 && descriptor_write(file, input, strlen(input));
    return filled && lseek(file, 0, SEEK_SET) == 0 ? file : -1;
}

static _Noreturn void become_child(const struct child_work *work, int output)
{
    /* The parent's handlers would act on the parent's behalf, through inherited descriptors. */
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (dup2(output, STDOUT_FILENO) < 0 || dup2(open_input(work->input), STDIN_FILENO) < 0 ||
        (work->errors == STDERR_IN_OUTPUT && dup2(STDOUT_FILENO, STDERR_FILENO) < 0) ||
        (work->errors == STDERR_DROPPED && dup2(open("/dev/null", O_WRONLY), STDERR_FILENO) < 0))
        _exit(CANNOT_RUN);
    close_descriptors_from(STDERR_FILENO + 1);
    if (work->function)
        _exit(work->function(work->argument));
    execve(work->argv[0], (char *const *)work->argv,
           work->environment ? (char *const *)work->environment : environ);
    _exit(CANNOT_RUN);
}

bool child_start(struct child *child, const struct child_work *work)
{
    *child = (struct child){.pipe = -1, .output = text_copy("")};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    pid_t pid = fork();
    if (pid == 0)
        become_child(work, ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    child->pid = pid;
    child->pipe = ends[0];
    return true;
}

bool child_read(struct child *child)
{
    char block[16384];
    ssize_t got = read(child->pipe, block, sizeof block);
    if (got <= 0 || child->length + (size_t)got > CHILD_OUTPUT_LIMIT)
        return got < 0 && errno == EINTR;
    child->output = must(realloc(child->output, child->length + (size_t)got + 1));
    *(char *)mempcpy(child->output + child->length, block, (size_t)got) = '\0';
    child->length += (size_t)got;
    return true;
}

static bool reap(struct child *child, int wait_ms, int *status)
{
    int64_t deadline = deadline_in(wait_ms);
    /* Where the host program has reaped the child, how it ended is unknown, and so no success. */
    *status = -1;
    while (waitpid(child->pid, status, WNOHANG) == 0) {
        if (deadline_passed(deadline))
            return false;
        nanosleep(&(struct timespec){0, 30000}, NULL);
    }
    child->pid = 0;
    return true;
}

enum child_end child_finish(struct child *child, bool output_ended)
{
    int status = 0;
    close_descriptor(&child->pipe);
    if (output_ended && reap(child, EXIT_WAIT_MS, &status))
        return status == 0 ? CHILD_SUCCEEDED : CHILD_FAILED;
    /* The number of a child that is already reaped may be another process's by now. */
    if (!reap(child, 0, &status) && kill(child->pid, SIGKILL) == 0)
        reap(child, KILL_WAIT_MS, &status);
    return CHILD_TIMED_OUT;
}

enum child_end child_run(const struct child_work *work, int64_t deadline, char **output)
{
    struct child child;
    enum child_end end = CHILD_FAILED;
    if (child_start(&child, work)) {
        bool ended = false;
        while (!ended && wait_ready(child.pipe, POLLIN, deadline))
            ended = !child_read(&child);
        end = child_finish(&child, ended);
    }
    *output = child.output;
    return end;
}
