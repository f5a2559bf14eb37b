#include "agent/time_limit_report.h"

#include "lib/hangs/hang.h"
#include "lib/report/ids.h"
#include "lib/slurm/time_limit.h"
#include "lib/util/quiet_thread.h"

#include <signal.h>
#include <unistd.h>

enum { ASK_AGAIN_SECONDS = 600, RETRY_SECONDS = 60 };

static const struct agent_orders *orders;
static struct outlet *outlet;
static uint32_t job;
static time_t next_question;

/* The lock is held only to swap these, or to deliver them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct findings ready;
static time_t job_ends;

static bool is_past_limit(void)
{
    return job_ends && time(NULL) >= job_ends;
}

static void deliver_if_due(void)
{
    pthread_mutex_lock(&lock);
    if (ready.count && is_past_limit())
        outlet_deliver(outlet, &ready);
    pthread_mutex_unlock(&lock);
}

static void *await_termination(void *signals)
{
    sigwait(signals, &(int){0});
    deliver_if_due();
    _exit(0);
}

void time_limit_report_start(const struct agent_orders *given, struct outlet *agents_outlet,
                             uint32_t watched_job)
{
    static sigset_t terminate;
    pthread_t thread;
    orders = given;
    outlet = agents_outlet;
    job = watched_job;
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    if (quiet_thread_start(&thread, await_termination, &terminate)) {
        pthread_detach(thread);
        pthread_sigmask(SIG_BLOCK, &terminate, NULL);
    }
}

/* An administrator may move the limit, and a busy controller may not answer. */
static time_t ask_for_end(void)
{
    if (time(NULL) < next_question)
        return job_ends;
    time_t answer = time_limit_end_of_job(orders->slurm_bin, job);
    next_question = time(NULL) + (answer ? ASK_AGAIN_SECONDS : RETRY_SECONDS);
    return answer ? answer : job_ends;
}

void time_limit_report_prepare(const struct stack_groups *of_node)
{
    /* The ranks may be the first to go. */
    if (!of_node->count && is_past_limit())
        return;
    AUTO_GROUPS struct stack_groups groups = {0};
    struct findings findings = {0};
    groups_merge(&groups, of_node, orders->node);
    groups_finish(&groups);
    if (groups.count)
        finding_show_groups(finding_add(&findings, ID_TIME_LIMIT, SEVERITY_ERROR,
                                        "the time limit ended the job; shortly before, the ranks "
                                        "on its first node were here"),
                            &groups);
    time_t end = groups.count ? ask_for_end() : job_ends;
    pthread_mutex_lock(&lock);
    findings_clear(&ready);
    ready = findings;
    job_ends = end;
    pthread_mutex_unlock(&lock);
}

void time_limit_report_finish(void)
{
    if (orders && is_past_limit() && time_limit_ended_job(orders->slurm_bin, job))
        deliver_if_due();
}
