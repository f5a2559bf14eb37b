#include "lib/util/child.h"

#include "lib/util/deadline.h"
#include "lib/util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_WAIT_MS = 100, KILL_WAIT_MS = 10, DETACH_WAIT_MS = 1000, CANNOT_RUN = 127 };

void close_descriptors_from(int first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    DIR *listing = opendir("/proc/self/fd");
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        int descriptor = text_to_count(entry->d_name, -1);
        if (descriptor >= first && descriptor != dirfd(listing))
            close(descriptor);
    }
    if (listing)
        closedir(listing);
}

/* The parent's handlers would act on the parent's behalf, through inherited descriptors. */
static void set_default_signals(bool blocks_sigterm)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    if (blocks_sigterm)
        sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

void signals_reset(void)
{
    set_default_signals(false);
}

static _Noreturn void become_child(const struct child_work *work, int output)
{
    set_default_signals(work->outlasts_sigterm);
    if (dup2(output, STDOUT_FILENO) < 0 || dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0 ||
        dup2(work->with_errors ? STDOUT_FILENO : open("/dev/null", O_WRONLY), STDERR_FILENO) < 0)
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

/* Unlike fork, this does not copy the caller's memory, which in slurmstepd takes a millisecond. */
pid_t child_detach(const char *path, int input)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    pid_t group = -1;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
        posix_spawn(&group, path, &actions, &attributes, (char *const[]){(char *)path, NULL},
                    (char *const[]){NULL}))
        group = -1;
    posix_spawn_file_actions_destroy(&actions);
    return group;
}

/* The process that ends here leads the group, and is reaped last. */
void child_leave_parent(void)
{
    signals_reset();
    close_descriptors_from(STDERR_FILENO + 1);
    if (fork() != 0)
        _exit(0);
}

void child_let_go(pid_t group, bool kills)
{
    if (kills)
        kill(-group, SIGKILL);
    reap(&(struct child){.pid = group}, DETACH_WAIT_MS, &(int){0});
}
