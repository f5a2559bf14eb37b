#include "lib/hangs/last_look.h"

#include "lib/hangs/hang.h"
#include "lib/hangs/reason.h"
#include "lib/report/ids.h"
#include "lib/slurm/step_id.h"
#include "lib/slurm/time_limit.h"
#include "lib/stacks/job_snapshots.h"
#include "lib/util/quiet_thread.h"

#include <stdatomic.h>
#include <unistd.h>

/* In seconds. No step can start once the limit is past. */
enum { ASK_AGAIN = 1800, LEAD = 6, LOOK_LIMIT = 20 };

static struct last_look_request wanted;
static _Atomic time_t limit;
static struct stack_groups seen;
static struct diagnosis diagnosis;
static bool was_moving;
static atomic_bool has_seen;

static time_t ask_for_limit(time_t started)
{
    time_t job_ends =
        wanted.by_job_limit ? allocation_end_ask(wanted.slurm_bin, wanted.job).when : 0;
    int seconds =
        wanted.by_step_limit ? time_limit_of_step(wanted.slurm_bin, wanted.job, wanted.step) : 0;
    return seconds && (!job_ends || started + seconds < job_ends) ? started + seconds : job_ends;
}

static void look(void)
{
    AUTO_FREE char *job = text_format("%u", wanted.job);
    AUTO_FREE char *step = wanted.step == STEP_BATCH ? NULL : step_id_text(wanted.step);
    CLEANUP(job_snapshots_clear)
    struct job_snapshots taken = job_snapshots_take(&(struct stacks_request){
        .slurm_bin = wanted.slurm_bin, .job = job, .step = step, .limit_ms = LOOK_LIMIT * 1000});
    seen = snapshots_merge(&taken.nodes, false);
    diagnosis = reason_in_snapshots(&taken.nodes, &seen);
    EACH_IN (node, &taken.nodes)
        was_moving |= node->is_moving;
    has_seen = true;
}

/* An administrator may move the limit, so it is asked for again before the look. */
static void *await_limit(void *unused)
{
    time_t started = time(NULL);
    for (time_t pause = SHORT_RUN; pause > 0;) {
        sleep((unsigned)(pause < ASK_AGAIN ? pause : ASK_AGAIN));
        limit = ask_for_limit(started);
        pause = limit ? limit - LEAD - time(NULL) : ASK_AGAIN;
    }
    look();
    return NULL;
}

void last_look_start(struct last_look_request request)
{
    pthread_t thread;
    if (wanted.slurm_bin || (!request.by_job_limit && !request.by_step_limit))
        return;
    wanted = request;
    wanted.slurm_bin = text_copy(request.slurm_bin);
    if (quiet_thread_start(&thread, await_limit, NULL))
        pthread_detach(thread);
}

bool last_look_is_past_limit(void)
{
    return limit && time(NULL) >= limit;
}

const struct stack_groups *last_look_groups(void)
{
    return has_seen && seen.count ? &seen : NULL;
}

/* One look cannot tell a broken link from a long transfer. */
static void tell_whether_stuck(struct finding *finding)
{
    const char *why = diagnosis.sentence;
    if (was_moving) {
        finding_remedy(finding,
                       "It was not stuck, as its MPI calls still ended. Ask for a longer --time");
    } else if (why && diagnosis.stuck.count && !diagnosis.threads_may_call) {
        finding_set_reason(finding, diagnosis.reason);
        finding_remedy(finding, "It was stuck, so more time will not help: %s", why);
    } else if (why && diagnosis.stuck.count) {
        finding->reason = text_copy(diagnosis.reason);
        finding_remedy(finding, "It was stuck, unless another thread was yet to call MPI: %s", why);
    } else if (text_equal(diagnosis.reason, REASON_STRAGGLER)) {
        finding_remedy(finding, "It was in no deadlock: %s. Ask for a longer --time", why);
    } else if (why && !text_equal(diagnosis.reason, REASON_TRANSPORT)) {
        finding_remedy(finding, "It may have been stuck: %s", why);
    } else if (diagnosis.reason) {
        finding_remedy(finding, "Its records showed no deadlock. Ask for a longer --time");
    }
}

void time_limit_report(const char *what, const struct stack_groups *groups,
                       struct findings *findings)
{
    struct finding *finding =
        finding_add(findings, ID_TIME_LIMIT, SEVERITY_ERROR, "the time limit ended the %s%s", what,
                    groups->count ? "; shortly before, its ranks were here" : "");
    finding_remedy(finding, "Ask for a longer --time. If it should have finished, run it with "
                            "--mpi-diag=hang=300");
    if (has_seen)
        tell_whether_stuck(finding);
    if (groups->count)
        finding_show_groups(finding, groups);
}
