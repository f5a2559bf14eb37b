#include "lib/stacks/pause.h"

#include "lib/util/deadline.h"
#include "lib/util/fields.h"
#include "lib/util/files.h"

#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

enum { WATCH_MS = 100, STOP_LIMIT_MS = 500, THREADS_REMEMBERED = 10000 };

/* Since it was last asked about, which for the watchdog may have been at its previous look. */
static bool has_moved_bytes(const struct capture *capture)
{
    static json_object *counts;
    if (counts && json_object_object_length(counts) > THREADS_REMEMBERED)
        release_json(&counts);
    if (!counts)
        counts = must(json_object_new_object());
    AUTO_FREE char *key = text_format("%d", capture->thread);
    int64_t count = thread_bytes_moved(capture->pid, capture->thread);
    bool moved = field_number(counts, key, count) != count;
    put_number(counts, key, count);
    return moved;
}

enum pause_verdict pause_judge(struct pause_watch *watch, const struct capture *capture,
                               const struct process *thread)
{
    if (has_moved_bytes(capture))
        return PAUSE_UNSAFE;
    /* User time grows only when a clock tick finds the thread outside the kernel. */
    bool just_ran_own_code = watch->began && thread->user_seconds > watch->user_seconds;
    watch->user_seconds = thread->user_seconds;
    if (!watch->began)
        watch->began = now_ms();
    return just_ran_own_code && deadline_passed(watch->began + WATCH_MS) ? PAUSE_SAFE
                                                                         : PAUSE_NOT_YET;
}

#if defined(__x86_64__)
/* By its name, as asking the file's own file system could keep the rank stopped. */
static bool is_endless_device(pid_t thread, int descriptor)
{
    AUTO_FREE char *link = process_descriptor(thread, descriptor);
    AUTO_FREE char *path = link_target(link);
    return text_equal(path, "/dev/urandom") || text_equal(path, "/dev/random") ||
           text_equal(path, "/dev/zero");
}

/* Random bytes and zeros can be read again from the start, with nothing lost. */
static bool is_short_of_endless_bytes(pid_t thread, const struct user_regs_struct *r)
{
    if (r->orig_rax == SYS_getrandom)
        return r->rax < r->rsi;
    return r->orig_rax == SYS_read && r->rax < r->rdx && is_endless_device(thread, (int)r->rdi);
}

/* Has the kernel begin again a call that the pause cut short, as it does most by itself. */
static void restart_call(pid_t thread, struct user_regs_struct r)
{
    enum { RESTART = 513, RESTART_UNLESS_HANDLED = 514 };
    if (is_short_of_endless_bytes(thread, &r))
        r.rax = (uint64_t)-RESTART;
    else if ((int64_t)r.orig_rax >= 0 && r.orig_rax != SYS_close && (int64_t)r.rax == -EINTR)
        r.rax = (uint64_t)-RESTART_UNLESS_HANDLED;
    else
        return;
    ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &(struct iovec){&r, sizeof r});
}
#endif

static bool read_registers(struct capture *capture)
{
    struct user_regs_struct r = {0};
    struct iovec all = {&r, sizeof r};
    if (ptrace(PTRACE_GETREGSET, capture->thread, NT_PRSTATUS, &all) < 0)
        return false;
#if defined(__x86_64__)
    const uint64_t ordered[] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
    capture->pc = r.rip;
    if (all.iov_len == sizeof r) /* a 32-bit program has other registers */
        restart_call(capture->thread, r);
#else
    uint64_t ordered[32];
    memcpy(ordered, r.regs, sizeof r.regs);
    ordered[STACK_POINTER] = r.sp;
    capture->pc = r.pc;
#endif
    memcpy(capture->registers, ordered, sizeof ordered);
    capture->register_count = COUNT_OF(ordered);
    return true;
}

static void *trace(void *argument)
{
    struct capture *capture = argument;
    int status = 0;
    if (ptrace(PTRACE_SEIZE, capture->thread, 0, 0) < 0) {
        capture->trouble = errno == ESRCH ? "it is gone" : "ptrace is denied, or a debugger has it";
        return NULL;
    }
    double start = now_seconds();
    ptrace(PTRACE_INTERRUPT, capture->thread, 0, 0);
    bool stopped = waitpid(capture->thread, &status, __WALL) > 0 && WIFSTOPPED(status);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    capture->trouble = stopped && read_registers(capture) ? NULL : "it is gone";
    capture_copy_stack(capture);
    /* A signal that arrived meanwhile is handed on. */
    ptrace(PTRACE_DETACH, capture->thread, 0, (long)(status >> 16 ? 0 : WSTOPSIG(status)));
    capture->pause_seconds = now_seconds() - start;
    return NULL;
}

/*
 * The tracer is a thread of its own. The kernel resumes a seized process when its tracer ends, so
 * neither the deadline nor a kill can leave a rank stopped.
 */
void pause_and_copy(struct capture *capture)
{
    pthread_t tracer;
    struct timespec deadline = wall_clock_in(STOP_LIMIT_MS);
    capture->trouble = "it did not stop in time";
    if (pthread_create(&tracer, NULL, trace, capture) == 0 &&
        pthread_timedjoin_np(tracer, NULL, &deadline) != 0) {
        pthread_cancel(tracer);
        pthread_join(tracer, NULL);
    }
}
