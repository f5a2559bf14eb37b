/*
 * Copies threads' registers and the top of their stacks, without changing any call's result.
 *
 * A pause acts like a signal: it cuts a system call short. So a blocked thread is read through
 * /proc, and a running one is sampled by the kernel. Only where the kernel will not sample is a
 * thread paused, and then only one that is seen to run its own code and to move no data.
 */
#pragma once

#include "lib/stacks/thread_copy.h"

struct captures {
    struct capture *items;
    size_t count;
};

/* Fills in each from its `pid`, `thread` and `may_pause`, all at once and within a deadline. */
void captures_take(struct captures *captures);
void captures_clear(struct captures *captures);
