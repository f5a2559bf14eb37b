#include "spank/srun/collector.h"

#include "lib/messages/collecting.h"
#include "lib/util/deadline.h"
#include "lib/util/quiet_thread.h"
#include "spank/slurm_conf.h"
#include "spank/srun/own_options.h"

#include <stdlib.h>
#include <sys/eventfd.h>

enum {
    /* How long after the latest report srun waits for the other nodes before it prints. */
    STRAGGLERS_MS = 2000,
    STRAGGLERS_AFTER_REFUSAL_MS = 500,
    /* Not all nodes need start MPI, so these count from the first such report. */
    STRAGGLERS_AT_INIT_MS = 1500,
    STRAGGLERS_UNDER_MPIRUN_MS = 400,
    OUTLIVED_MS = 4000,
    OTHER_NODES_MS = 500,
};

struct collector {
    struct running_step *step;
    struct collecting collecting;
    int stop;
    pthread_t thread;
    struct event_base *events;
    struct event *stragglers;
    int64_t latest_report;
    bool is_running, printed_early, awaits_end;
};

static void on_stragglers_late(evutil_socket_t unused, short what, void *argument)
{
    struct collector *collector = argument;
    const struct step_report *report = &collector->step->outlet.report;
    size_t heard =
        report->init_reporters.count ? report->init_reporters.count : report->reporters.count;
    struct timeval wait = timeval_of(STRAGGLERS_AFTER_REFUSAL_MS);
    /* In a wide step they come in waves, as TCP tries again for those that found no room. */
    if (report->expected_nodes > WIDE_STEP_NODES && (int)heard < report->expected_nodes &&
        !deadline_passed(collector->latest_report + srun_retries_ms(report->expected_nodes))) {
        evtimer_add(collector->stragglers, &wait);
        return;
    }
    collector->printed_early = true;
    running_step_deliver(collector->step, &(struct findings){0});
}

static void on_outlived(evutil_socket_t unused, short what, void *argument)
{
    struct collector *collector = argument;
    collector->awaits_end = false;
    running_step_outlived_death(collector->step);
}

static void await_end(struct collector *collector, int milliseconds)
{
    struct timeval wait = timeval_of(milliseconds);
    if (!collector->awaits_end)
        event_base_once(collector->events, -1, EV_TIMEOUT, on_outlived, collector, &wait);
    collector->awaits_end = true;
}

/* mpirun ends its srun without waiting for it. */
static int patience_ms(const struct step_report *report)
{
    if (report->init_reporters.count)
        return report->launches ? STRAGGLERS_UNDER_MPIRUN_MS : STRAGGLERS_AT_INIT_MS;
    return report->refused ? STRAGGLERS_AFTER_REFUSAL_MS : STRAGGLERS_MS;
}

static void take_report(struct collector *collector, json_object *message)
{
    READ_MESSAGE(node_report, report, message);
    collector->latest_report = now_ms();
    bool is_complete = running_step_take_report(collector->step, &report);
    bool refused = collector->step->outlet.report.refused;
    struct timeval wait = timeval_of(patience_ms(&collector->step->outlet.report));
    if (is_complete && !refused)
        evtimer_del(collector->stragglers);
    else if (report.at_init ? !evtimer_pending(collector->stragglers, NULL)
                            : refused || !collector->printed_early)
        evtimer_add(collector->stragglers, &wait);
}

static void take_ends(struct collector *collector, json_object *message)
{
    READ_MESSAGE(task_ends, ends, message);
    if (running_step_take_ends(collector->step, &ends))
        await_end(collector, OUTLIVED_MS);
}

static json_object *on_message(json_object *message, void *argument)
{
    struct collector *collector = argument;
    if (message_is(message, NODE_REPORT)) {
        take_report(collector, message);
    } else if (message_is(message, TASK_ENDS)) {
        take_ends(collector, message);
    } else if (message_is(message, WATCH_REPORT)) {
        READ_MESSAGE(watch_report, report, message);
        running_step_take_look(collector->step, &report);
        return watch_reply_write(&(struct watch_reply){collector->step->progress.moving_nodes > 0});
    } else if (message_is(message, LATER_FINDINGS)) {
        READ_MESSAGE(later_findings, later, message);
        step_report_add_later(&collector->step->outlet.report, &later.findings);
        running_step_deliver(collector->step, &later.findings);
    } else if (message_is(message, RANK_FAILURE)) {
        READ_MESSAGE(rank_failure, failure, message);
        if (running_step_take_failure(collector->step, &failure))
            await_end(collector, failure.waiting ? OTHER_NODES_MS : OUTLIVED_MS);
    }
    return NULL;
}

struct collector *collector_listen(struct launch_settings *settings, struct running_step *step)
{
    struct collector *collector = allocate(sizeof *collector);
    *collector = (struct collector){.step = step,
                                    .collecting = {-1, .take = on_message, .context = collector},
                                    .stop = eventfd(0, EFD_CLOEXEC)};
    /* Firewalls that let nodes reach srun are opened for SrunPortRange only. */
    if (collector->stop >= 0 && !srun_is_detached())
        collecting_listen(&collector->collecting, &slurm_conf ? slurm_conf.srun_port_range : NULL);
    settings->port = collector->collecting.link.port;
    settings->secret = collector->collecting.link.secret;
    return collector;
}

static void on_stop(evutil_socket_t unused, short what, void *events)
{
    event_base_loopbreak(events);
}

static void *run(void *argument)
{
    struct collector *collector = argument;
    collector->stragglers = must(evtimer_new(collector->events, on_stragglers_late, collector));
    collecting_serve(&collector->collecting, collector->events);
    event_base_once(collector->events, collector->stop, EV_READ, on_stop, collector->events, NULL);
    event_base_dispatch(collector->events);
    collecting_drain(collector->events);
    event_free(collector->stragglers);
    return NULL;
}

void collector_start(struct collector *collector)
{
    if (collector->collecting.listener >= 0 && !collector->events &&
        (collector->events = event_base_new()))
        collector->is_running = quiet_thread_start(&collector->thread, run, collector);
}

void collector_finish(struct collector *collector)
{
    /* All that the thread waits for has a deadline, but for srun's own standard error. */
    if (collector->is_running) {
        eventfd_write(collector->stop, 1);
        pthread_join(collector->thread, NULL);
    }
    collecting_stop(&collector->collecting);
    if (collector->events)
        event_base_free(collector->events);
    close_descriptor(&collector->stop);
    free(collector);
}
