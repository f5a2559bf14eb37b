#include "cli/run/hang_watch.h"

#include "lib/hangs/step_progress.h"
#include "lib/util/deadline.h"
#include "lib/verdict/verdict.h"

#include <stdlib.h>

struct watched {
    char *step; /* empty for mpirun's ranks */
    struct step_progress progress;
    bool was_ended;
};

static struct {
    struct watched *items;
    size_t count;
} launches;

static struct watched *launch_of(const struct watch_report *look)
{
    const char *step = look->by_srun && look->step ? look->step : "";
    EACH_IN (launch, &launches)
        if (text_equal(launch->step, step))
            return launch;
    struct watched *launch = APPEND(&launches);
    *launch = (struct watched){text_copy(step)};
    return launch;
}

static void forget(struct watched *launch)
{
    free(launch->step);
    progress_clear(&launch->progress);
    *launch = launches.items[--launches.count];
}

struct watch_reply hang_watch_take(const struct watch_report *look, const struct policy *policy,
                                   struct findings *findings)
{
    struct watched *launch = launch_of(look);
    struct step_progress *progress = &launch->progress;
    /* The ranks that are left may stand still for a while yet. */
    if (launch->was_ended)
        return (struct watch_reply){0};
    progress_note(progress, look, policy->hang_seconds, now_ms());
    progress_forget_absent(progress, policy->hang_seconds, now_ms());
    if (!progress->count) {
        forget(launch);
        return (struct watch_reply){0};
    }
    if (!look->done)
        progress_judge(progress, (int)progress->count, policy->hang_seconds, now_ms(), findings);
    struct watch_reply reply = {progress->moving_nodes > 0,
                                verdict_in(findings) && policy_kills(policy)};
    launch->was_ended = reply.ends_launch;
    return reply;
}

void hang_watch_note_launch(void)
{
    struct watched *launch = launch_of(&(struct watch_report){0});
    if (launch->was_ended)
        forget(launch);
}
