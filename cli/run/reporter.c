#include "cli/run/reporter.h"

#include "cli/run/hang_watch.h"
#include "cli/run/waiter.h"
#include "lib/messages/agent_socket.h"
#include "lib/report/ids.h"
#include "lib/script/enclosing.h"
#include "lib/script/script.h"
#include "lib/slurm/command.h"
#include "lib/slurm/nodes.h"
#include "lib/slurm/step_id.h"
#include "lib/util/deadline.h"
#include "lib/verdict/deaths.h"
#include "lib/verdict/verdict.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* From a launch's first report. Nobody says how many hosts will send one. */
    STRAGGLERS_MS = 400,
    /* A step that outlasts a refusal or a failure so long has ranks that wait for ever. */
    AFTER_REFUSAL_MS = 2000,
    AFTER_FAILURE_MS = 4000,
    REPORT_FILE_LIMIT_MS = 2000,
    /* A command that outlives a signal so long has gone on, as srun does after one Ctrl-C. */
    INTERRUPTION_MS = 60000,
};

static const struct run_orders *orders;
static struct outlet outlet;
static struct script script;
static struct event_base *events;
static struct strings refused_steps;
static bool awaits_stragglers, awaits_end, has_plugins_step, has_plugins_script;
static int64_t interrupted_until;

static bool is_interrupted(void)
{
    return !deadline_passed(interrupted_until);
}

static void after(int milliseconds, event_callback_fn action, void *argument)
{
    struct timeval wait = timeval_of(milliseconds);
    event_base_once(events, -1, EV_TIMEOUT, action, argument, &wait);
}

static void print_reports(evutil_socket_t unused, short what, void *nothing)
{
    awaits_stragglers = outlet.report.init_compared = false;
    step_report_compare_at_init(&outlet.report);
    outlet_deliver(&outlet, &(struct findings){0});
}

static void cancel_step(evutil_socket_t unused, short what, void *step)
{
    slurm_cancel(orders->slurm_bin, step);
}

static void take_report(json_object *message)
{
    READ_MESSAGE(node_report, report, message);
    if (report.step && !strings_contain(&refused_steps, report.step)) {
        strings_add(&refused_steps, report.step);
        after(AFTER_REFUSAL_MS, cancel_step, refused_steps.items[refused_steps.count - 1]);
    }
    hang_watch_note_launch();
    script_take_launch(&script, 0);
    report.refused = policy_refuses(outlet.report.policy, &report.findings);
    step_report_add(&outlet.report, &report);
    if (!awaits_stragglers)
        after(STRAGGLERS_MS, print_reports, NULL);
    awaits_stragglers = true;
}

static void warn_if_step_still_runs(evutil_socket_t unused, short what, void *nothing)
{
    AUTO_FINDINGS struct findings findings = {0};
    if (!script.has_failed_launch && script.failure.is_task && !is_interrupted())
        deaths_describe(&script.failure, false, &findings);
    if (findings.count)
        verdict_still_runs(findings.items);
    outlet_deliver(&outlet, &findings);
}

static void take_failure(json_object *message)
{
    READ_MESSAGE(rank_failure, failure, message);
    /* Ranks that are told to end exit with any status, abort, or lose their peers in a call. */
    if (!failure.node || (is_interrupted() && !failure.signal))
        return;
    script_take_failure(&script, &failure);
    if (failure.is_task && failure.left_others && !awaits_end)
        after(AFTER_FAILURE_MS, warn_if_step_still_runs, NULL);
    awaits_end |= failure.is_task && failure.left_others;
}

static json_object *take_look(json_object *message)
{
    READ_MESSAGE(watch_report, look, message);
    AUTO_FINDINGS struct findings findings = {0};
    struct watch_reply reply = hang_watch_take(&look, outlet.report.policy, &findings);
    if (findings.count)
        outlet_deliver(&outlet, &findings);
    if (reply.ends_launch)
        script_take_kill(&script);
    return watch_reply_write(&reply);
}

static json_object *take(json_object *message, void *nothing)
{
    if (message_is(message, NODE_REPORT)) {
        take_report(message);
    } else if (message_is(message, RANK_FAILURE)) {
        take_failure(message);
    } else if (message_is(message, WATCH_REPORT)) {
        return take_look(message);
    } else if (message_is(message, LATER_FINDINGS)) {
        READ_MESSAGE(later_findings, later, message);
        step_report_add_later(&outlet.report, &later.findings);
        outlet_deliver(&outlet, &later.findings);
    } else if (message_is(message, SCRIPT_NEWS)) {
        READ_MESSAGE(script_news, news, message);
        has_plugins_step |= news.has_asked;
        if (news.step && !is_interrupted())
            script_take_step(&script, &news);
        if (news.failure.node)
            script_take_failure(&script, &news.failure);
    }
    return NULL;
}

/* The caller has the status already, and knows if it ended the command itself. */
static bool is_worth_saying(const struct finding *verdict)
{
    if (script.failure.node && !script.failure.is_launcher)
        return true;
    if (text_equal(verdict->id, ID_APP_ABORT) && !verdict->ranks.count && !verdict->evidence.count)
        return false;
    return is_interrupted() ? text_equal(verdict->id, ID_TIME_LIMIT)
                            : !verdict_is_bare_status(verdict);
}

/* The batch script's agent sees the job's cgroup and time limit, and so tells of these better. */
static bool is_left_to_plugin(const struct finding *verdict)
{
    bool is_here = !verdict->nodes.count || strings_contain(&verdict->nodes, script.node);
    return (text_equal(verdict->id, ID_TIME_LIMIT) ||
            (text_equal(verdict->id, ID_OUT_OF_MEMORY) && is_here)) &&
           !script.step.step && has_plugins_script;
}

static void describe_hosts(struct step_report *report)
{
    AUTO_STRINGS struct strings hosts = {0};
    EACH_IN (host, &report->init_reporters)
        strings_add(&hosts, host->key);
    report->node_list = nodes_fold(&hosts);
    if (!hosts.count && !has_plugins_step)
        finding_add(&report->unshown, ID_NOT_INSPECTED, SEVERITY_INFO,
                    "no program was seen to start MPI. If one did, it is static or in a container, "
                    "LD_PRELOAD was set anew, or its host cannot see or reach mpi-diag");
}

static void conclude(int status)
{
    struct step_report *report = &outlet.report;
    struct task_ends ends = {.watch.node = (char *)script.node,
                             .first = {status != 0, .status = status}};
    AUTO_FINDINGS struct findings findings = {0};
    describe_hosts(report);
    print_reports(-1, 0, NULL);
    script_judge(&script, &ends, &findings);
    const struct finding *verdict = verdict_in(&findings);
    if (verdict && (!is_worth_saying(verdict) || is_left_to_plugin(verdict)))
        findings_clear(&findings);
    step_report_end(report, ends.first);
    /* The plugin's srun has written a fuller one. */
    if (!has_plugins_step || report->init_reporters.count)
        outlet.report_file = orders->report_file;
    outlet_deliver(&outlet, &findings);
    AUTO_STRINGS struct strings paths = script_outputs(&script);
    if (status && verdict_in(&report->shown))
        enclosing_tell_verdict(report, verdict_in(&report->shown), &paths);
}

static void on_note(evutil_socket_t link, short what, void *end)
{
    struct waiter_note note = {0};
    bool is_read = read(link, &note, sizeof note) == sizeof note;
    if (is_read && !note.has_ended)
        interrupted_until = deadline_in(INTERRUPTION_MS);
    *(struct waiter_note *)end = note;
    if (!is_read || note.has_ended)
        event_base_loopbreak(events);
}

static _Noreturn void serve(struct collecting *collecting, int link)
{
    AUTO_FREE char *output = output_of(getpid(), STDOUT_FILENO);
    AUTO_CLOSE int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nowhere, STDIN_FILENO);
    if (!output)
        dup2(nowhere, STDOUT_FILENO);
    /* Asked now, as at a time limit the script's agent is gone before the command. */
    has_plugins_script =
        !enclosing_is_run() && enclosing_tell(&(struct script_news){.step = "", .has_asked = true});
    if (outlet.report.job && !has_plugins_script && !enclosing_is_run())
        script_watch_time_limit(&script, orders->slurm_bin);
    events = must(event_base_new());
    collecting->take = take;
    collecting_serve(collecting, events);
    struct waiter_note end = {0};
    struct event *notes = must(event_new(events, link, EV_READ | EV_PERSIST, on_note, &end));
    event_add(notes, NULL);
    event_base_dispatch(events);
    event_free(notes);
    collecting_drain(events);
    AUTO_FREE char *own_agent = text_format("%s%s", orders->socket, orders->own_step);
    agent_socket_dismiss(own_agent, getuid());
    if (end.has_ended)
        conclude(end.status);
    _exit(0);
}

pid_t reporter_start(const struct run_orders *run, const struct policy *policy,
                     struct collecting *collecting, int *link)
{
    orders = run;
    outlet = (struct outlet){.width = terminal_width(stderr),
                             .report_file_ms = REPORT_FILE_LIMIT_MS,
                             .report = {.policy = policy,
                                        .job = (uint32_t)text_to_count(getenv("SLURM_JOB_ID"), 0),
                                        .step = STEP_RUN,
                                        .compared = true,
                                        .user = text_copy(getenv("USER")),
                                        .started = time(NULL)}};
    script_start(&script, &outlet, node_own_name());
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    close_descriptor(&ends[pid != 0]);
    if (pid == 0)
        serve(collecting, ends[1]);
    collecting_stop(collecting);
    *link = ends[0];
    return pid;
}
