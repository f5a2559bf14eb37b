#include "spank/srun/collector.h"

#include "lib/delivery/report_file.h"
#include "lib/delivery/step_report.h"
#include "lib/hangs/step_progress.h"
#include "lib/messages/server.h"
#include "lib/slurm/time_limit.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/quiet_thread.h"
#include "lib/verdict/deaths.h"
#include "spank/srun/output.h"
#include "spank/srun/own_options.h"
#include "spank/srun/port.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    REPORT_LIMIT = 256 << 10,
    CLIENT_MS = 2000,
    CLIENTS = 512,
    /* How long after the latest report srun waits for the other nodes before it speaks. */
    STRAGGLERS_MS = 2000,
    STRAGGLERS_AFTER_REFUSAL_MS = 500,
    SECRET_BYTES = 16,
    OUTLIVED_MS = 10000,
    WENT_ON_MS = 1000,
    HOSTID_LIMIT_MS = 100,
};

struct gather {
    const struct launch *launch;
    struct step_report report;
    struct vigil vigil;
    struct deaths deaths;
    char *slurm_bin;
    int64_t started, latest_death;
    int step_limit; /* in seconds; -1 until Slurm has been asked */
    int listener, stop;
    pid_t owner;
    pthread_t thread;
    struct event_base *events;
    struct event *patience;
    bool running, spoke_early, awaits_end, ended_step, tasks_remain;
};

struct gather *gather_listen(struct launch *launch, const struct policy *policy,
                             const char *slurm_bin)
{
    struct gather *gather = allocate(sizeof *gather);
    *gather = (struct gather){.launch = launch,
                              .report.policy = policy,
                              .owner = getpid(),
                              .slurm_bin = text_copy(slurm_bin),
                              .step_limit = -1};
    unsigned char secret[SECRET_BYTES];
    gather->listener = -1;
    gather->stop = eventfd(0, EFD_CLOEXEC);
    if (gather->stop < 0 || srun_is_detached() ||
        getrandom(secret, sizeof secret, 0) != sizeof secret)
        return gather;
    for (size_t i = 0; i < sizeof secret; i++)
        text_append(&launch->secret, "%02x", secret[i]);
    gather->listener = srun_port_listen(&launch->port);
    return gather;
}

void gather_record(struct gather *gather, struct findings *findings)
{
    findings_take(&gather->report.shown, findings);
}

static void speak(struct gather *gather)
{
    AUTO_FREE char *text = step_report_show(&gather->report, terminal_width(stderr));
    srun_output(text);
    /* Ranks on the nodes that did not refuse would wait in MPI_Init for ever. */
    if (gather->running && gather->report.refused && !gather->ended_step &&
        gather->report.refusing_nodes < gather->report.expected_nodes) {
        gather->ended_step = true;
        srun_end_step();
    }
}

static void on_patience_spent(evutil_socket_t unused, short what, void *argument)
{
    struct gather *gather = argument;
    gather->spoke_early = true;
    speak(gather);
}

static bool is_the_secret(const char *secret, const char *offered)
{
    if (!offered || strlen(offered) != strlen(secret))
        return false;
    unsigned char difference = 0;
    for (size_t i = 0; secret[i]; i++)
        difference |= (unsigned char)(secret[i] ^ offered[i]);
    return difference == 0;
}

static void note_if_step_went_on(struct gather *gather)
{
    if (gather->latest_death && deadline_passed(gather->latest_death + WENT_ON_MS) &&
        (gather->tasks_remain || gather->report.expected_nodes > 1))
        deaths_note_step_went_on(&gather->deaths);
}

/* Unless the site or the user said otherwise, Slurm lets the other ranks wait for a dead one. */
static void on_outlived(evutil_socket_t unused, short what, void *argument)
{
    struct gather *gather = argument;
    AUTO_FINDINGS struct findings findings = {0};
    note_if_step_went_on(gather);
    deaths_judge(&gather->deaths, &findings);
    if (!findings.count || findings.items->severity != SEVERITY_ERROR || gather->ended_step ||
        gather->report.refused)
        return;
    AUTO_FINDINGS struct findings told = {0};
    struct finding *finding = finding_add(&told, findings.items->id, SEVERITY_WARNING,
                                          "%s, and the step still runs", findings.items->summary);
    finding_remedy(finding,
                   "The other ranks may wait for ever: cancel it, and use srun -K next time");
    EACH_STRING (node, &findings.items->nodes)
        strings_add(&finding->nodes, *node);
    findings_take(&gather->report.unshown, &told);
    speak(gather);
}

static void note_death(struct gather *gather, json_object *message)
{
    struct timeval wait = timeval_of(OUTLIVED_MS);
    if (!field(message, "first") && !field(message, "memory"))
        return;
    deaths_note(&gather->deaths, message);
    gather->latest_death = now_ms();
    gather->tasks_remain = field_flag(message, "tasks_remain");
    if (gather->awaits_end || (!gather->deaths.first_crash && !field(message, "memory") &&
                               !field_count(field(message, "first"), "signal")))
        return;
    gather->awaits_end = true;
    event_base_once(gather->events, -1, EV_TIMEOUT, on_outlived, gather, &wait);
}

static void follow_tasks(struct gather *gather, json_object *message)
{
    struct step_report *report = &gather->report;
    int seconds = report->policy->hang_seconds;
    /* mpirun does not wait for its srun, which the job's end may therefore cut short. */
    if (field(message, "memory") && field_flag(message, "launches")) {
        CLEANUP(deaths_clear) struct deaths alone = {0};
        deaths_note(&alone, message);
        deaths_judge(&alone, &report->unshown);
        speak(gather);
    } else if (!gather->ended_step) {
        note_death(gather, message);
    }
    if (!seconds || !field(message, "groups"))
        return;
    if (gather->step_limit < 0 && !field_flag(message, "done"))
        gather->step_limit = time_limit_of_step(gather->slurm_bin, report->job, report->step);
    AUTO_FINDINGS struct findings findings = {0};
    vigil_note(&gather->vigil, message, seconds, now_ms());
    vigil_judge(&gather->vigil, report->expected_nodes, seconds, now_ms(), &findings);
    if (!findings.count)
        return;
    bool kills = findings.items->severity == SEVERITY_ERROR && policy_kills(report->policy);
    findings_take(&report->unshown, &findings);
    speak(gather);
    gather->ended_step |= kills;
    if (kills)
        srun_end_step();
}

static int print_hostid(void *unused)
{
    return dprintf(STDOUT_FILENO, "%08x", (uint32_t)gethostid()) < 0;
}

/* mpirun starts its own node's ranks itself, so that node is not in the step of its daemons. */
static void add_mpiruns_node(struct step_report *report)
{
    const char *node = getenv("SLURMD_NODENAME");
    AUTO_FREE char *id = NULL;
    if (report->launches && !report->compared && report->traits.hostids.count && node &&
        !field(report->reporters.places, node) &&
        child_run(&(struct child_work){.function = print_hostid}, deadline_in(HOSTID_LIMIT_MS),
                  &id) == CHILD_SUCCEEDED)
        node_groups_add(&report->traits.hostids, id, node);
}

static json_object *on_report(json_object *message, const struct ucred *caller, void *argument)
{
    struct gather *gather = argument;
    if (!is_the_secret(gather->launch->secret, field_text(message, "secret")))
        return message_error("this is not the step's secret");
    if (text_equal(field_text(message, "type"), "hang")) {
        findings_read(&gather->report.unshown, message);
        speak(gather);
        return message_new("ok");
    }
    if (!text_equal(field_text(message, "type"), "report")) {
        follow_tasks(gather, message);
        return message_new("ok");
    }
    step_report_add(&gather->report, message);
    if (step_report_complete(&gather->report)) {
        evtimer_del(gather->patience);
        add_mpiruns_node(&gather->report);
        step_report_compare(&gather->report);
        speak(gather);
    } else if (gather->report.refused || !gather->spoke_early) {
        struct timeval wait =
            timeval_of(gather->report.refused ? STRAGGLERS_AFTER_REFUSAL_MS : STRAGGLERS_MS);
        evtimer_add(gather->patience, &wait);
    }
    return message_new("ok");
}

static void on_stop(evutil_socket_t unused, short what, void *events)
{
    event_base_loopbreak(events);
}

static void *run(void *argument)
{
    struct gather *gather = argument;
    gather->patience = must(evtimer_new(gather->events, on_patience_spent, gather));
    struct server *server = server_create(
        gather->events, gather->listener,
        (struct server_rules){REPORT_LIMIT, CLIENT_MS, CLIENTS, CLIENTS, on_report, gather, NULL});
    gather->listener = -1;
    event_base_once(gather->events, gather->stop, EV_READ, on_stop, gather->events, NULL);
    event_base_dispatch(gather->events);
    server_destroy(server);
    event_free(gather->patience);
    return NULL;
}

void gather_start(struct gather *gather, uint32_t job, uint32_t step, int nodes)
{
    srun_output_open();
    gather->started = now_ms();
    gather->report.job = job;
    gather->report.step = step;
    gather->report.expected_nodes = nodes;
    if (gather->listener < 0 || !(gather->events = event_base_new()))
        return;
    gather->running = true;
    if (!quiet_thread_start(&gather->thread, run, gather))
        gather->running = false;
}

static bool ran_out_of_time(const struct gather *gather)
{
    /* Slurm enforces a step's own limit late, so that a step can pass it and end well. */
    return (gather->step_limit > 0 && gather->deaths.accounts &&
            deadline_passed(gather->started + (gather->step_limit - 1) * 1000LL)) ||
           time_limit_ended_job(gather->slurm_bin, gather->report.job);
}

/* A node reports before its tasks start, so once they have ended there is nothing to wait for. */
static void conclude(struct gather *gather)
{
    struct step_report *report = &gather->report;
    bool expected_reports = gather->launch->words && !report->refused;
    step_report_compare(report);
    step_report_note_silence(report, expected_reports ? SEVERITY_WARNING : SEVERITY_INFO);
    note_if_step_went_on(gather);
    if (!report->refused)
        deaths_judge(&gather->deaths, &report->unshown);
    if (gather->step_limit >= 0 && ran_out_of_time(gather))
        vigil_time_limit(&gather->vigil, &report->unshown);
    speak(gather);
    if (gather->launch->report_file) {
        AUTO_JSON json_object *content = step_report_json(report);
        AUTO_FREE char *problem = report_file_write(gather->launch->report_file, content);
        if (problem)
            fprintf(stderr, "%s\n", problem);
    }
}

bool gather_finish(struct gather *gather)
{
    /* srun's own children run its exit handlers too. */
    if (getpid() != gather->owner)
        return false;
    if (gather->running) {
        eventfd_write(gather->stop, 1);
        pthread_join(gather->thread, NULL);
        gather->running = false;
    }
    if (gather->report.expected_nodes)
        conclude(gather);
    bool refused = gather->report.refused;
    if (gather->events)
        event_base_free(gather->events);
    close_descriptor(&gather->listener);
    close_descriptor(&gather->stop);
    step_report_clear(&gather->report);
    vigil_clear(&gather->vigil);
    deaths_clear(&gather->deaths);
    free(gather->slurm_bin);
    free(gather);
    return refused;
}
