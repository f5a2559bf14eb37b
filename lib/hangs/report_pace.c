#include "lib/hangs/report_pace.h"

#include "lib/messages/srun_link.h"

/* An early look serves only to show, at a time limit, where the ranks were. */
enum { EARLY_LOOKS_MS = 300 * 1000 };

bool report_is_due(struct report_pace *pace, const struct watch_report *report, int nodes,
                   int hang_seconds, int64_t now)
{
    bool is_early = !report->is_moving && report->still < hang_seconds;
    if (is_early && nodes > WIDE_STEP_NODES && now < pace->quiet_until)
        return false;
    pace->quiet_until = is_early ? now + EARLY_LOOKS_MS : 0;
    return true;
}
