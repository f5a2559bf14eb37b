/* Which of a node's looks srun needs. It could not afford all those of thousands of nodes. Pure. */
#pragma once

#include "lib/messages/to_srun.h"

struct report_pace {
    int64_t quiet_until; /* for looks that are too early to be judged */
};

bool report_is_due(struct report_pace *pace, const struct watch_report *report, int nodes,
                   int hang_seconds, int64_t now);
