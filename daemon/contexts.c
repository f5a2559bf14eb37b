#include "daemon/contexts.h"

#include "daemon/ledger_file.h"
#include "daemon/log.h"
#include "daemon/stored.h"
#include "lib/slurm/command.h"
#include "lib/util/deadline.h"
#include "lib/util/paths.h"
#include "lib/util/process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define LEDGER_FILE RUN_DIRECTORY "/ledger.json"

enum {
    SWEEP_MS = 5000,
    SLURM_LIMIT_MS = 10000,
    SIZE_PATIENCE_MS = 500,
    SIZE_FRESH_MS = 10 * 60 * 1000,
    SIZE_RETRY_MS = 30 * 1000,
    /* Thousands of nodes share one controller, so questions about idle jobs grow rarer. */
    FIRST_JOBS_QUERY_MS = 30 * 1000,
    RAREST_JOBS_QUERY_MS = 60 * 60 * 1000,
};

struct hfi_units contexts_units(const struct contexts *contexts)
{
    return hfi_units_read(contexts->config->sysfs, contexts->health->sample);
}

static bool ask_slurm(struct contexts *contexts, struct background_child *background,
                      const char *const *argv)
{
    CLEANUP(slurm_command_clear) struct slurm_command command;
    slurm_command_prepare(&command, contexts->config->slurm_bin,
                          contexts->slurm_conf ? contexts->slurm_conf : getenv("SLURM_CONF"), argv);
    return background_child_start(background, &command.work, SLURM_LIMIT_MS);
}

static int node_figure(const char *output, const char *key)
{
    AUTO_FREE char *value = scontrol_value(output, key);
    return smaller(text_to_count(value, 0), UINT16_MAX);
}

static void on_size(enum child_end end, const char *output, void *argument)
{
    struct contexts *contexts = argument;
    int cpus = node_figure(output, "CPUTot");
    int64_t cores = (int64_t)node_figure(output, "Sockets") * node_figure(output, "CoresPerSocket");
    if (cpus == 0 || cores == 0) {
        log_line(LOG_WARNING, "%s/scontrol did not tell how many CPUs %s has",
                 contexts->config->slurm_bin, contexts->node);
        contexts->size_asked -= SIZE_FRESH_MS - SIZE_RETRY_MS;
    } else {
        /* Cores that Slurm sets aside for the system are no job's. */
        int usable = node_figure(output, "CPUEfctv");
        contexts->ledger.node_cpus = usable ? usable : cpus;
        contexts->ledger.node_cores = (int)(cores * contexts->ledger.node_cpus / cpus);
    }
    contexts_changed(contexts);
}

void contexts_learn_node(struct contexts *contexts, const char *node, const char *slurm_conf)
{
    if (text_empty(node))
        return;
    text_replace(&contexts->node, text_copy(node));
    text_replace(&contexts->slurm_conf, text_copy(slurm_conf));
    const char *argv[] = {"scontrol", "--oneliner", "show", "node", node, NULL};
    if ((!contexts->size_asked || deadline_passed(contexts->size_asked + SIZE_FRESH_MS)) &&
        ask_slurm(contexts, &contexts->size_query, argv))
        contexts->size_asked = now_ms();
}

bool contexts_ready(struct contexts *contexts)
{
    struct ledger *ledger = &contexts->ledger;
    ledger->ranks_per_context = contexts->config->ranks_per_context;
    if (ledger->node_cpus)
        return true;
    if (background_child_running(&contexts->size_query) &&
        !deadline_passed(contexts->size_asked + SIZE_PATIENCE_MS))
        return false;
    ledger->node_cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    return true;
}

static void save(struct contexts *contexts)
{
    json_object *content = ledger_to_json(&contexts->ledger);
    put_text(content, "node", contexts->node);
    put_text(content, "slurm_conf", contexts->slurm_conf);
    stored_save(LEDGER_FILE, content, 0600, &contexts->saving_fails);
}

static void on_jobs(enum child_end end, const char *output, void *argument)
{
    struct contexts *contexts = argument;
    AUTO_STRINGS struct strings live = strings_split(output, "\n");
    EACH_IN (id, &contexts->jobs_in_doubt) {
        const struct ledger_job *job = ledger_find_job(&contexts->ledger, *id);
        AUTO_FREE char *number = text_format("%u", *id);
        if (end != CHILD_SUCCEEDED || !job || job->steps.count || strings_contain(&live, number))
            continue;
        log_line(LOG_NOTICE, "job %u ended without an epilog; its contexts are free again", *id);
        ledger_end_job(&contexts->ledger, *id);
        save(contexts);
    }
}

/* A job that the prolog holds may have no process here, so only Slurm knows that it is gone. */
static void verify_idle_jobs(struct contexts *contexts)
{
    if (!contexts->node || background_child_running(&contexts->jobs_query))
        return;
    contexts->jobs_in_doubt.count = 0;
    EACH_IN (job, &contexts->ledger.jobs)
        if (job->steps.count == 0)
            *APPEND(&contexts->jobs_in_doubt) = job->id;
    const char *argv[] = {"squeue",     "--all",        "--noheader", "--format=%A",
                          "--nodelist", contexts->node, NULL};
    if (contexts->jobs_in_doubt.count == 0 || !ask_slurm(contexts, &contexts->jobs_query, argv))
        return;
    contexts->jobs_query_interval =
        smaller(2 * contexts->jobs_query_interval, RAREST_JOBS_QUERY_MS);
    contexts->next_jobs_query = deadline_in(contexts->jobs_query_interval);
}

void contexts_changed(struct contexts *contexts)
{
    int allocated = 0;
    bool new_job = false;
    EACH_IN (job, &contexts->ledger.jobs) {
        allocated += ledger_job_cpus(&contexts->ledger, job);
        if (job->held && !job->sized && contexts_ready(contexts)) {
            struct hfi_units units = contexts_units(contexts);
            ledger_size_job(&contexts->ledger, job, &units);
            new_job = true;
        }
    }
    if (new_job) {
        contexts->jobs_query_interval = FIRST_JOBS_QUERY_MS;
        contexts->next_jobs_query = deadline_in(FIRST_JOBS_QUERY_MS);
    }
    if (new_job && allocated > contexts->ledger.node_cpus)
        verify_idle_jobs(contexts);
    save(contexts);
}

/* The quick test cannot tell a zombie or a reused pid, which the periodic sweep catches. */
static bool is_alive(const struct ledger_step *step, bool thorough)
{
    struct process process;
    if (thorough)
        return process_read(step->pid, &process) && process.started == step->started;
    return kill(step->pid, 0) == 0 || errno == EPERM;
}

static void reclaim(struct contexts *contexts, bool thorough)
{
    struct {
        pid_t *items;
        size_t count;
    } gone = {0};
    EACH_IN (job, &contexts->ledger.jobs)
        EACH_IN (step, &job->steps)
            if (!is_alive(step, thorough))
                *APPEND(&gone) = step->pid;
    EACH_IN (pid, &gone)
        ledger_end_step(&contexts->ledger, *pid);
    if (gone.count) {
        contexts->last_release = now_ms();
        save(contexts);
    }
    free(gone.items);
}

void contexts_reclaim(struct contexts *contexts)
{
    reclaim(contexts, false);
}

static void on_sweep(evutil_socket_t unused, short what, void *argument)
{
    struct contexts *contexts = argument;
    reclaim(contexts, true);
    if (deadline_passed(contexts->next_jobs_query))
        verify_idle_jobs(contexts);
}

static bool take_ledger(json_object *content, void *argument)
{
    struct contexts *contexts = argument;
    contexts->node = text_copy(field_text(content, "node"));
    contexts->slurm_conf = text_copy(field_text(content, "slurm_conf"));
    return ledger_from_json(&contexts->ledger, content);
}

void contexts_open(struct contexts *contexts, struct event_base *events,
                   const struct config *config, const struct health *health)
{
    *contexts = (struct contexts){
        .config = config,
        .health = health,
        .ledger.ranks_per_context = config->ranks_per_context,
        .sweep = must(event_new(events, -1, EV_PERSIST, on_sweep, contexts)),
        .size_query = {.events = events, .done = on_size, .context = contexts},
        .jobs_query = {.events = events, .done = on_jobs, .context = contexts},
        .jobs_query_interval = FIRST_JOBS_QUERY_MS,
    };
    stored_load(LEDGER_FILE, take_ledger, contexts);
    struct timeval interval = timeval_of(SWEEP_MS);
    event_add(contexts->sweep, &interval);
    on_sweep(-1, 0, contexts);
}

void contexts_close(struct contexts *contexts)
{
    background_child_cancel(&contexts->size_query);
    background_child_cancel(&contexts->jobs_query);
    event_free(contexts->sweep);
    ledger_clear(&contexts->ledger);
    free(contexts->jobs_in_doubt.items);
    free(contexts->node);
    free(contexts->slurm_conf);
}
