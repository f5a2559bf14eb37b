/* Work that may hang or crash runs in a child process, whose output is read until a deadline. */
#pragma once

#include "lib/util/base.h"

#include <sys/types.h>

enum { CHILD_OUTPUT_LIMIT = 4 << 20 };

struct child_work {
    const char *const *argv;        /* a program to run, by its full path ... */
    const char *const *environment; /* NULL: this process's */
    int (*function)(void *);        /* ... or a function, which writes to descriptor 1 */
    void *argument;
    bool with_errors;      /* its standard error is read too, and not dropped */
    bool outlasts_sigterm; /* which Slurm sends to all of a job, just as its verdict is made */
};

struct child {
    pid_t pid;
    int pipe;
    char *output; /* all that was read so far; never NULL once started */
    size_t length;
};

enum child_end { CHILD_SUCCEEDED, CHILD_FAILED, CHILD_TIMED_OUT };

bool child_start(struct child *child, const struct child_work *work);
/* Reads what is ready. False once the output has ended. */
bool child_read(struct child *child);
/* Kills the child if it has not ended. `pid` stays set if the kernel holds it and it cannot die. */
enum child_end child_finish(struct child *child, bool output_ended);
/* All of the above. The caller frees `*output`, which is never NULL. */
enum child_end child_run(const struct child_work *work, int64_t deadline, char **output);

/*
 * Starts a program in a session of its own, with `input` for its standard input, the caller's
 * output, and no environment. Returns its process group, or -1. Safe between fork and exec.
 */
pid_t child_detach(const char *path, int input);
/* That program calls this, to be no child of the caller's, and to keep nothing else of it. */
void child_leave_parent(void);
/* Must follow, before the caller goes on to anything else. */
void child_let_go(pid_t group, bool kills);

void close_descriptors_from(int first);
/* Blocks, ignores and handles none. */
void signals_reset(void);
