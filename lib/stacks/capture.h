/*
 * Copies threads' registers and the top of their stacks, without changing any call's result.
 *
 * A pause acts like a signal: it cuts a system call short. So a blocked thread is read through
 * /proc, and a running one is sampled by the kernel. Only where the kernel will not sample is a
 * thread paused, and then only one that is seen to run its own code and to move no data.
 */
#pragma once

#include "lib/util/base.h"

#include <sys/types.h>

/* One sample, with its header and registers, fits in 64 KiB. */
enum { STACK_COPY_LIMIT = 60 << 10, REGISTERS_LIMIT = 33 };

#if defined(__x86_64__)
enum { STACK_POINTER = 7 };
#elif defined(__aarch64__)
enum { STACK_POINTER = 31 };
#else
#error "the order of this processor's registers is not known"
#endif

struct capture {
    pid_t pid, thread;
    bool may_pause;
    int memory; /* /proc/PID/mem, for frames beyond the copy; outer frames seldom change */
    const char *trouble;
    bool is_busy; /* it was left alone, as it works inside the kernel or moves data */
    uint64_t registers[REGISTERS_LIMIT]; /* in DWARF's order */
    unsigned register_count;             /* 0 if only the stack pointer is known */
    uint64_t pc;
    char *stack; /* from the stack pointer on */
    size_t stack_size;
    double pause_seconds;
};

struct captures {
    struct capture *items;
    size_t count;
};

/* Fills in each from its `pid`, `thread` and `may_pause`, all at once and within a deadline. */
void captures_take(struct captures *captures);
void captures_clear(struct captures *captures);
/* Fills in the stack, once the stack pointer is known. */
void capture_copy_stack(struct capture *capture);
