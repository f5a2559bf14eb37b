/* A child process that the event loop does not wait for. One runs at a time for each errand. */
#pragma once

#include "lib/util/child.h"

#include <event2/event.h>

struct errand {
    struct event_base *events;
    void (*done)(enum child_end end, const char *output, void *context);
    void *context;
    struct child child;
    struct event *readable, *expiry;
};

/* False while the last child still runs, or is held by the kernel and cannot be ended. */
bool errand_start(struct errand *errand, const struct child_work *work, int limit_ms);
bool errand_running(const struct errand *errand);
void errand_cancel(struct errand *errand);
