#include "lib/stacks/capture.h"

#include "lib/stacks/pause.h"
#include "lib/stacks/sampler.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"
#include "lib/util/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CAPTURE_LIMIT_MS = 2000, POLL_MS = 1 };
/* A thread that uses this much processor time and is never seen in its own code is left alone. */
static const double BUSY_SECONDS = 0.3;

struct attempt {
    struct capture *capture;
    struct sampler sampler;
    struct pause_watch watch;
    double cpu_seconds;
    bool started, done;
};

static char *system_call_of(const struct capture *capture)
{
    return file_value("/proc/%d/task/%d/syscall", capture->pid, capture->thread);
}

/* The line ends with the stack pointer and the address. It is read again, as the thread may wake.
 */
static bool read_blocked(struct capture *capture, const char *line)
{
    AUTO_STRINGS struct strings words = strings_split(line, " ");
    if (words.count < 3)
        return false;
    capture->registers[STACK_POINTER] = strtoull(words.items[words.count - 2], NULL, 16);
    capture->pc = strtoull(words.items[words.count - 1], NULL, 16);
    capture_copy_stack(capture);
    AUTO_FREE char *again = system_call_of(capture);
    return text_equal(line, again);
}

static bool leave_alone(struct capture *capture)
{
    capture->is_busy = true;
    capture->trouble = "it is moving data or working in the kernel, and was not disturbed";
    return true;
}

static bool take_running(struct attempt *attempt, const struct process *thread)
{
    struct capture *capture = attempt->capture;
    double cpu_seconds = thread->user_seconds + thread->system_seconds;
    if (!attempt->started) {
        enum sampler_start start = sampler_start(&attempt->sampler, capture->thread);
        attempt->started = start != SAMPLER_TRY_LATER;
        attempt->cpu_seconds = cpu_seconds;
    }
    if (attempt->started && !sampler_runs(&attempt->sampler)) {
        enum pause_verdict verdict =
            capture->may_pause ? pause_judge(&attempt->watch, capture, thread) : PAUSE_UNSAFE;
        if (verdict == PAUSE_UNSAFE)
            return leave_alone(capture);
        if (verdict == PAUSE_SAFE) {
            pause_and_copy(capture);
            return true;
        }
    }
    return cpu_seconds - attempt->cpu_seconds > BUSY_SECONDS && leave_alone(capture);
}

/* True once there is nothing more to try. */
static bool try_once(struct attempt *attempt)
{
    struct capture *capture = attempt->capture;
    if (sampler_take(&attempt->sampler, capture))
        return true;
    AUTO_FREE char *line = system_call_of(capture);
    if (read_blocked(capture, line))
        return true;
    struct process thread;
    if (!thread_read(capture->pid, capture->thread, &thread))
        capture->trouble = "it is gone";
    else if (!line && thread.state != 'R')
        capture->trouble = "ptrace is denied";
    return capture->trouble || take_running(attempt, &thread);
}

void captures_take(struct captures *captures)
{
    AUTO_FREE struct attempt *attempts = allocate(captures->count * sizeof *attempts);
    for (size_t i = 0; i < captures->count; i++) {
        struct capture *capture = attempts[i].capture = &captures->items[i];
        AUTO_FREE char *path = text_format("/proc/%d/mem", capture->pid);
        capture->memory = open(path, O_RDONLY | O_CLOEXEC);
        capture->stack = allocate(STACK_COPY_LIMIT);
    }
    int64_t deadline = deadline_in(CAPTURE_LIMIT_MS);
    for (size_t left = captures->count; left; sleep_ms(left ? POLL_MS : 0))
        for (struct attempt *attempt = attempts; attempt < attempts + captures->count; attempt++) {
            if (attempt->done)
                continue;
            attempt->done =
                try_once(attempt) || (deadline_passed(deadline) && leave_alone(attempt->capture));
            if (attempt->done)
                sampler_stop(&attempt->sampler);
            left -= attempt->done;
        }
}

void captures_clear(struct captures *captures)
{
    EACH_IN (capture, captures) {
        close_descriptor(&capture->memory);
        free(capture->stack);
    }
    free(captures->items);
}
