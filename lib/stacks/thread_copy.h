/* One thread's registers and the top of its stack, at one moment. */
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
    bool has_failed; /* so the very line that it is on matters */
    bool is_busy;    /* it was left alone, as it works inside the kernel or moves data */
    uint64_t registers[REGISTERS_LIMIT]; /* in DWARF's order */
    unsigned register_count;             /* 0 if only the stack pointer is known */
    uint64_t pc;
    char *stack;        /* from the stack pointer on ... */
    uint64_t stack_gap; /* ... or this far above it, after an overflow */
    size_t stack_size;
    double pause_seconds;
};

/* Fills in the stack, once the stack pointer is known. */
void capture_copy_stack(struct capture *capture);
