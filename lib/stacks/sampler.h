/* Has the kernel copy a running thread's registers and stack at a timer tick, as a profiler does.
 */
#pragma once

#include "lib/stacks/thread_copy.h"

struct sampler {
    struct perf_event_mmap_page *ring; /* NULL unless it runs */
    int event;
};

enum sampler_start {
    SAMPLER_STARTED,
    SAMPLER_TRY_LATER, /* the memory that a user may lock for samples is in use */
    SAMPLER_DENIED,    /* as where kernel.perf_event_paranoid is above 2 */
};

enum sampler_start sampler_start(struct sampler *sampler, pid_t thread);
bool sampler_runs(const struct sampler *sampler);
/* False until a tick has found the thread outside the kernel. */
bool sampler_take(const struct sampler *sampler, struct capture *capture);
void sampler_stop(struct sampler *sampler);
