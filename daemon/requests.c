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

static json_object *on_health(struct daemon *daemon, json_object *request,
                              const struct ucred *caller)
{
    json_object *reply = message_new("ok");
    if (field_flag(request, "refresh"))
        health_refresh(&daemon->health);
    put_health(reply, &daemon->health);
    put_drain_order(reply, &daemon->health);
    return reply;
}

/* Returns NULL on a node without an HFI, where there is nothing to record. */
static struct ledger_job *open_job(struct contexts *contexts, json_object *request,
                                   json_object *reply)
{
    struct hfi_units units = contexts_units(contexts);
    put_hfi_units(reply, &units);
    int64_t id = field_number(request, "job", 0);
    int64_t uid = field_number(request, "uid", -1);
    if (!hfi_units_present(&units) || id <= 0 || id > UINT32_MAX || uid < 0 || uid > UINT32_MAX)
        return NULL;
    contexts_learn_node(contexts, field_text(request, "node"), field_text(request, "slurm_conf"));
    return ledger_open_job(&contexts->ledger, (uint32_t)id, (uid_t)uid);
}

static int cpu_figure(json_object *request, const char *key)
{
    return smaller(field_count(request, key), UINT16_MAX);
}

static json_object *on_job_begin(struct daemon *daemon, json_object *request,
                                 const struct ucred *caller)
{
    json_object *reply = message_new("ok");
    put_drain_order(reply, &daemon->health);
    contexts_reclaim(&daemon->contexts);
    struct ledger_job *job = open_job(&daemon->contexts, request, reply);
    if (job) {
        job->held = true;
        job->cpus = cpu_figure(request, "cpus");
        contexts_changed(&daemon->contexts);
    }
    return reply;
}

static json_object *on_job_end(struct daemon *daemon, json_object *request,
                               const struct ucred *caller)
{
    struct contexts *contexts = &daemon->contexts;
    uint32_t id = (uint32_t)field_number(request, "job", 0);
    if (ledger_find_job(&contexts->ledger, id)) {
        ledger_end_job(&contexts->ledger, id);
        contexts->last_release = now_ms();
        contexts_changed(contexts);
    }
    json_object *reply = message_new("ok");
    struct hfi_units units = contexts_units(contexts);
    put_hfi_units(reply, &units);
    return reply;
}

static json_object *on_step_begin(struct daemon *daemon, json_object *request,
                                  const struct ucred *caller)
{
    struct contexts *contexts = &daemon->contexts;
    struct process stepd;
    if (!process_read(caller->pid, &stepd))
        return message_error("the caller's process cannot be seen from the daemon");
    json_object *reply = message_new("ok");
    put_health_for_step(reply, &daemon->health);
    ledger_end_step(&contexts->ledger, caller->pid);
    struct ledger_job *job = open_job(contexts, request, reply);
    if (!job)
        return reply;
    job->cores = cpu_figure(request, "job_cores");
    *APPEND(&job->steps) = (struct ledger_step){.pid = caller->pid,
                                                .started = stepd.started,
                                                .id = (uint32_t)field_number(request, "step", 0),
                                                .cpus = cpu_figure(request, "cpus"),
                                                .tasks = cpu_figure(request, "tasks")};
    put_number(reply, "ticket", caller->pid);
    contexts_changed(contexts);
    return reply;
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

/* Sent by a task, as the user: once, for a step that root has announced, and within its size. */
static json_object *on_grant(struct daemon *daemon, json_object *request,
                             const struct ucred *caller)
{
    struct contexts *contexts = &daemon->contexts;
    contexts_reclaim(contexts);
    struct ledger_job *job = NULL;
    struct ledger_step *step =
        ledger_find_step(&contexts->ledger, field_count(request, "ticket"), &job);
    if (!step || (caller->uid != job->uid && caller->uid != 0))
        return message_error("you have no such step on this node");
    if (step->granted)
        return message_error("this step has its grant already");

    json_object *reply = message_new("ok");
    if (!contexts_ready(contexts)) {
        put_flag(reply, "retry", true);
        return reply;
    }
    struct hfi_units units = contexts_units(contexts);
    struct hfi_claim claim = field_hfi_claim(request);
    claim.units &= hfi_units_present(&units);
    claim.may_borrow = !daemon->config.everyone;
    if (claim.kind != CLAIM_WHOLE_JOB)
        claim.need = smaller(claim.need, CONTEXTS_PER_CPU_LIMIT * larger(step->tasks, step->cpus));
    claim.need = larger(claim.need, 1);
    struct hfi_grant grant = ledger_grant(&contexts->ledger, job, step, &units, claim);
    if (!grant.contexts && ledger_grant_owed(&contexts->ledger, job, step, &units, claim))
        grant = (struct hfi_grant){claim.need, claim.need};
    contexts_changed(contexts);
    put_number(reply, "contexts", grant.contexts);
    put_number(reply, "most", grant.most);
    put_flag(reply, "retry", !grant.contexts && contexts_may_come_free(contexts));
    put_hfi_units(reply, &units);
    return reply;
}

static json_object *on_step_ending(struct daemon *daemon, json_object *request,
                                   const struct ucred *caller)
{
    struct ledger_job *job = NULL;
    struct ledger_step *step =
        ledger_find_step(&daemon->contexts.ledger, field_count(request, "ticket"), &job);
    if (step)
        step->ending = true;
    return message_new("ok");
}

static json_object *on_step_end(struct daemon *daemon, json_object *request,
                                const struct ucred *caller)
{
    struct ledger_job *job = NULL;
    const struct ledger_step *step =
        ledger_find_step(&daemon->contexts.ledger, field_count(request, "ticket"), &job);
    if (step) {
        if (step->granted)
            daemon->contexts.last_release = now_ms();
        ledger_end_step(&daemon->contexts.ledger, step->pid);
        contexts_changed(&daemon->contexts);
    }
    return message_new("ok");
}

static const struct {
    const char *type;
    bool root_only;
    json_object *(*answer)(struct daemon *, json_object *request, const struct ucred *caller);
} requests[] = {
    {"status", false, on_status},        {"grant", false, on_grant},
    {"job-begin", true, on_job_begin},   {"job-end", true, on_job_end},
    {"step-begin", true, on_step_begin}, {"step-ending", true, on_step_ending},
    {"step-end", true, on_step_end},     {"health", true, on_health},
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
