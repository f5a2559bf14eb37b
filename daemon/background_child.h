/* A child process that the event loop does not wait for. One runs at a time for each background. */
#pragma once

#include "lib/util/child.h"

#include <event2/event.h>

struct background_child {
    struct event_base *events;
    void (*done)(enum child_end end, const char *output, void *context);
    void *context;
    struct child child;
    struct event *readable, *expiry;
};

/* False while the last child still runs, or is held by the kernel and cannot be ended. */
bool background_child_start(struct background_child *background, const struct child_work *work,
                            int limit_ms);
bool background_child_running(const struct background_child *background);
void background_child_cancel(struct background_child *background);
