/* The last resort for reading a running thread: a pause through ptrace, when that looks safe. */
#pragma once

#include "lib/stacks/thread_copy.h"
#include "lib/util/process.h"

/* What has been seen of one thread during one look. */
struct pause_watch {
    int64_t began;
    double user_seconds;
};

enum pause_verdict { PAUSE_NOT_YET, PAUSE_SAFE, PAUSE_UNSAFE };

/* To be asked every millisecond or so. A verdict of safe holds for that moment only. */
enum pause_verdict pause_judge(struct pause_watch *watch, const struct capture *capture,
                               const struct process *thread);
void pause_and_copy(struct capture *capture);
