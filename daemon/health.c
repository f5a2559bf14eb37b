#include "daemon/health.h"

#include "daemon/log.h"
#include "daemon/stored.h"
#include "lib/health/judge.h"
#include "lib/health/port_history.h"
#include "lib/health/ports_report.h"
#include "lib/health/sample.h"
#include "lib/report/ids.h"
#include "lib/util/deadline.h"

#include <stdlib.h>
#include <time.h>

enum { CONFIRM_MS = 2000 };

static void schedule(struct health *health)
{
    int interval = health->config->interval * 1000;
    if (health->confirmed)
        interval = smaller(interval, RECHECK_MS);
    struct timeval wait = timeval_of(health->confirming ? CONFIRM_MS : interval);
    evtimer_add(health->timer, &wait);
}

/* The summary of a rising counter changes with every sample. */
static bool was_seen(const struct findings *earlier, const struct finding *finding)
{
    EACH_FINDING (old, earlier)
        if (text_equal(old->summary, finding->summary) ||
            (text_equal(old->id, finding->id) &&
             list_has(ID_LINK_ERRORS "," ID_LINK_FLAPPING, old->id)))
            return true;
    return false;
}

static bool is_drain_cause(const struct health *health, const struct finding *finding)
{
    return finding->severity == SEVERITY_ERROR || list_has(health->config->drain_for, finding->id);
}

/* A slow PCIe slot is often meant to be so, and never mends. */
static bool may_harm_jobs(const struct health *health, const struct finding *finding)
{
    return is_drain_cause(health, finding) ||
           (finding->severity == SEVERITY_WARNING && !text_equal(finding->id, ID_PCIE_DEGRADED));
}

/* After a reboot, a node whose adapter has vanished has no findings either. */
static bool is_sound(const struct health *health)
{
    EACH_FINDING (finding, &health->findings)
        if (may_harm_jobs(health, finding) || text_equal(finding->id, ID_FABRIC_UNKNOWN))
            return false;
    AUTO_JSON json_object *ports = ports_report(health->sample);
    EACH_JSON (port, ports)
        if (text_equal(field_text(port, "link"), "up"))
            return true;
    return false;
}

/* A port that is retraining looks down for a moment, so one sample confirms nothing. */
static void confirm(struct health *health, const struct findings *fresh)
{
    bool long_enough = health->started - health->fault_since >= CONFIRM_MS;
    bool has_cause = false;
    bool persists = false;
    text_replace(&health->confirmed, NULL);
    EACH_FINDING (finding, fresh) {
        has_cause |= is_drain_cause(health, finding);
        if (!is_drain_cause(health, finding) || !was_seen(&health->findings, finding))
            continue;
        persists = true;
        if (long_enough && !health->confirmed) {
            health->confirmed = text_copy(finding->summary);
            text_replace(&health->confirmed_id, text_copy(finding->id));
        }
    }
    if (!persists)
        health->fault_since = health->started;
    health->confirming = has_cause && !health->confirmed;
    health->is_braked &= has_cause;
}

static void take_findings(struct health *health, struct findings *fresh)
{
    EACH_FINDING (finding, fresh)
        if (!was_seen(&health->findings, finding))
            log_line(LOG_WARNING, "[%s] %s", finding->id, finding->summary);
    if (health_verdict_of(&health->findings) == HEALTH_FAULT &&
        health_verdict_of(fresh) == HEALTH_HEALTHY)
        log_line(LOG_NOTICE, "the fabric is healthy again");
    confirm(health, fresh);
    health->sampled = health->started;
    findings_clear(&health->findings);
    findings_take(&health->findings, fresh);
    if (!is_sound(health))
        health->sound_since = 0;
    else if (!health->sound_since)
        health->sound_since = health->sampled;
}

static void on_sample(enum child_end end, const char *output, void *argument)
{
    struct health *health = argument;
    struct findings fresh = {0};
    AUTO_FREE char *before = text_copy(object_line(health->history));
    json_object_put(health->sample);
    health->sample = sample_parse(output);
    health_judge(&(struct judgement){health->config, health->history, time(NULL), &fresh},
                 health->sample);
    take_findings(health, &fresh);
    if (!text_equal(before, object_line(health->history)) || health->saving_fails)
        stored_save(PORT_HISTORY_FILE, json_object_get(health->history), 0644,
                    &health->saving_fails);
    schedule(health);
}

void health_refresh(struct health *health)
{
    if (background_child_running(&health->sampler))
        return;
    struct child_work work = {.function = sample_write, .argument = (void *)health->config};
    health->started = now_ms();
    if (!background_child_start(&health->sampler, &work, SAMPLE_LIMIT_MS))
        on_sample(CHILD_FAILED, "", health);
}

static void on_timer(evutil_socket_t unused, short what, void *health)
{
    health_refresh(health);
}

static bool take_history(json_object *content, void *argument)
{
    struct health *health = argument;
    health->history = port_history_is_valid(content) ? json_object_get(content) : NULL;
    return health->history != NULL;
}

void health_open(struct health *health, struct event_base *events, const struct config *config)
{
    *health = (struct health){.config = config,
                              .sampler = {.events = events, .done = on_sample, .context = health},
                              .timer = must(evtimer_new(events, on_timer, health))};
    stored_load(PORT_HISTORY_FILE, take_history, health);
    if (!health->history)
        health->history = port_history_new();
    finding_add(&health->findings, ID_FABRIC_UNKNOWN, SEVERITY_INFO,
                "the first sample is under way");
    health_refresh(health);
}

void health_close(struct health *health)
{
    background_child_cancel(&health->sampler);
    event_free(health->timer);
    json_object_put(health->history);
    json_object_put(health->sample);
    findings_clear(&health->findings);
    free(health->confirmed);
    free(health->confirmed_id);
}

struct health_reply health_reply_of(const struct health *health)
{
    bool sampling = background_child_running(&health->sampler);
    struct health_reply reply = {
        .health = {.verdict = text_copy(health_verdict_name(health_verdict_of(&health->findings))),
                   .ports = ports_report(health->sample),
                   .settled = !health->confirming && !sampling,
                   .sampling = sampling,
                   .braked = health->is_braked}};
    double age = (double)(now_ms() - health->sampled) / 1000;
    if (health->sampled)
        reply.health.age = REAL_TYPE.write(&REAL_TYPE, &age);
    findings_copy(&reply.findings, &health->findings);
    list_read(&FABRIC_EVENTS_TYPE, &reply.health.events, field(health->history, "events"));
    return reply;
}

static bool all_ports_are_down(json_object *sample)
{
    if (!sample)
        return false;
    bool has_ports = false;
    json_object_object_foreach (sample, name, port) {
        if (!*name || text_equal(field_text(port, "class"), "net"))
            continue;
        if (!text_equal(field_text(port, "link"), "down"))
            return false;
        has_ports = true;
    }
    return has_ports;
}

/* The step may not need the fabric, so even a fault is only a warning. */
void health_tell_step(const struct health *health, struct step_reply *reply)
{
    EACH_FINDING (finding, &health->findings) {
        bool is_fault = may_harm_jobs(health, finding);
        struct finding *copy =
            finding_add(&reply->findings, finding->id, is_fault ? SEVERITY_WARNING : SEVERITY_INFO,
                        "%s", finding->summary);
        finding_evidence(copy, "sampled %lld s ago",
                         (long long)(now_ms() - health->sampled) / 1000);
        if (is_fault)
            finding_remedy(copy, "MPI may fail or be slow here: avoid the node with --exclude, and "
                                 "tell an administrator");
    }
    reply->ports_down = all_ports_are_down(health->sample);
    reply->has_ports = json_object_object_length(field(health->history, "ports")) > 0;
}
