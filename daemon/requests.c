/* The socket's messages, and who may send each. */
#include "daemon/daemon.h"

#include "lib/util/deadline.h"
#include "lib/util/process.h"

/* The driver frees a context a moment after the process that held it has gone. */
enum { RELEASE_SETTLES_MS = 3000 };

static json_object *on_status(struct daemon *daemon, json_object *request,
                              const struct ucred *caller)
{
    contexts_reclaim(&daemon->contexts);
    return daemon_status(daemon);
}

static json_object *on_health(struct daemon *daemon, json_object *json, const struct ucred *caller)
{
    if (health_request_read(json).refresh)
        health_refresh(&daemon->health);
    CLEANUP(health_reply_clear) struct health_reply reply = health_reply_of(&daemon->health);
    reply.drain = draining_order(&daemon->draining, &daemon->health);
    return health_reply_write(&reply);
}

static json_object *on_drain_outcome(struct daemon *daemon, json_object *json,
                                     const struct ucred *caller)
{
    READ_MESSAGE(drain_outcome, request, json);
    draining_note(&daemon->draining, &daemon->health, &request);
    return message_new("ok");
}

/* Returns NULL on a node without an HFI, where there is nothing to record. */
static struct ledger_job *open_job(struct contexts *contexts, const struct job_on_node *job,
                                   const struct hfi_units *units)
{
    if (!hfi_units_present(units) || !job->job)
        return NULL;
    contexts_learn_node(contexts, job->node, job->slurm_conf);
    return ledger_open_job(&contexts->ledger, job->job, job->uid);
}

static int bounded(int cpus)
{
    return smaller(cpus, UINT16_MAX);
}

static json_object *on_job_begin(struct daemon *daemon, json_object *json,
                                 const struct ucred *caller)
{
    READ_MESSAGE(job_begin, request, json);
    contexts_reclaim(&daemon->contexts);
    CLEANUP(job_reply_clear)
    struct job_reply reply = {contexts_units(&daemon->contexts),
                              draining_order(&daemon->draining, &daemon->health)};
    struct ledger_job *job = open_job(&daemon->contexts, &request.job, &reply.units);
    if (job) {
        job->held = true;
        job->cpus = bounded(request.cpus);
        contexts_changed(&daemon->contexts);
    }
    return job_reply_write(&reply);
}

static json_object *on_job_end(struct daemon *daemon, json_object *json, const struct ucred *caller)
{
    struct contexts *contexts = &daemon->contexts;
    READ_MESSAGE(job_end, request, json);
    if (ledger_find_job(&contexts->ledger, request.job.job)) {
        ledger_end_job(&contexts->ledger, request.job.job);
        contexts->last_release = now_ms();
        contexts_changed(contexts);
    }
    return job_reply_write(&(struct job_reply){.units = contexts_units(contexts)});
}

static json_object *on_step_begin(struct daemon *daemon, json_object *json,
                                  const struct ucred *caller)
{
    struct contexts *contexts = &daemon->contexts;
    struct process stepd;
    if (!process_read(caller->pid, &stepd))
        return message_error("the caller's process cannot be seen from the daemon");
    READ_MESSAGE(step_begin, request, json);
    CLEANUP(step_reply_clear) struct step_reply reply = {.units = contexts_units(contexts)};
    health_tell_step(&daemon->health, &reply);
    recorder_begin(&daemon->recorder, &request.record, caller->pid, stepd.started);
    ledger_end_step(&contexts->ledger, caller->pid);
    struct ledger_job *job = open_job(contexts, &request.job, &reply.units);
    if (job) {
        job->cores = bounded(request.job_cores);
        *APPEND(&job->steps) = (struct ledger_step){.pid = caller->pid,
                                                    .started = stepd.started,
                                                    .id = request.step,
                                                    .cpus = bounded(request.cpus),
                                                    .tasks = bounded(request.tasks)};
        reply.ticket = caller->pid;
        contexts_changed(contexts);
    }
    return step_reply_write(&reply);
}

static bool contexts_may_come_free(const struct contexts *contexts)
{
    EACH_IN (job, &contexts->ledger.jobs)
        EACH_IN (step, &job->steps)
            if (step->ending)
                return true;
    return background_child_running(&contexts->jobs_query) ||
           (contexts->last_release &&
            !deadline_passed(contexts->last_release + RELEASE_SETTLES_MS));
}

/* Sent by the agent, as the user, for a step that root has announced. */
static json_object *on_grant(struct daemon *daemon, json_object *json, const struct ucred *caller)
{
    struct contexts *contexts = &daemon->contexts;
    struct grant_request request = grant_request_read(json);
    contexts_reclaim(contexts);
    struct ledger_job *job = NULL;
    struct ledger_step *step = ledger_find_step(&contexts->ledger, request.ticket, &job);
    if (!step || (caller->uid != job->uid && caller->uid != 0))
        return message_error("you have no such step on this node");
    if (!contexts_ready(contexts))
        return grant_later_write(&(struct grant_later){true});

    struct grant_reply reply = {.units = contexts_units(contexts)};
    request.claim.may_borrow = !daemon->config.everyone || config_limits_everyone(&daemon->config);
    reply.grant = ledger_answer(&contexts->ledger, job, step, &reply.units, request.claim);
    reply.retry = !reply.grant.contexts && contexts_may_come_free(contexts);
    contexts_changed(contexts);
    return grant_reply_write(&reply);
}

static json_object *on_step_ending(struct daemon *daemon, json_object *request,
                                   const struct ucred *caller)
{
    struct ledger_job *job = NULL;
    struct ledger_step *step =
        ledger_find_step(&daemon->contexts.ledger, step_ending_read(request).ticket, &job);
    if (step)
        step->ending = true;
    return message_new("ok");
}

static json_object *on_step_end(struct daemon *daemon, json_object *request,
                                const struct ucred *caller)
{
    struct ledger_job *job = NULL;
    const struct ledger_step *step =
        ledger_find_step(&daemon->contexts.ledger, step_end_read(request).ticket, &job);
    if (step) {
        if (step->granted)
            daemon->contexts.last_release = now_ms();
        ledger_end_step(&daemon->contexts.ledger, step->pid);
        contexts_changed(&daemon->contexts);
    }
    return message_new("ok");
}

static json_object *on_step_record(struct daemon *daemon, json_object *json,
                                   const struct ucred *caller)
{
    READ_MESSAGE(step_record, request, json);
    recorder_end(&daemon->recorder, &request.record);
    return message_new("ok");
}

static json_object *on_step_news(struct daemon *daemon, json_object *json,
                                 const struct ucred *caller)
{
    READ_MESSAGE(step_news, request, json);
    return recorder_take_report(&daemon->recorder, &request.record, caller->uid)
               ? message_new("ok")
               : message_error("it names no step, or you have reported too much lately");
}

static const struct {
    const char *type;
    bool root_only;
    json_object *(*answer)(struct daemon *, json_object *request, const struct ucred *caller);
} requests[] = {
    {"status", false, on_status},
    {"grant", false, on_grant},
    {"job-begin", true, on_job_begin},
    {"job-end", true, on_job_end},
    {"step-begin", true, on_step_begin},
    {"step-ending", true, on_step_ending},
    {"step-end", true, on_step_end},
    {"health", true, on_health},
    {"step-record", true, on_step_record},
    {"step-news", false, on_step_news},
    {"drain-outcome", true, on_drain_outcome},
};

json_object *daemon_answer(json_object *request, const struct ucred *caller, void *daemon)
{
    const char *type = field_text(request, "type");
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        if (!text_equal(type, requests[i].type))
            continue;
        if (requests[i].root_only && caller->uid != 0)
            return message_error("only root may send '%s'", type);
        return requests[i].answer(daemon, request, caller);
    }
    return message_error("unknown type of request '%.40s'", type);
}
