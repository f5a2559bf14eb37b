#include "spank/stepd/history.h"

#include "lib/history/system_log.h"
#include "lib/messages/daemon_link.h"
#include "lib/slurm/step_id.h"
#include "lib/verdict/deaths.h"
#include "spank/stepd/facts.h"

#include <time.h>

void history_begin(struct step *step, spank_t spank)
{
    const struct agent_orders *orders = &step->orders;
    bool is_batch = orders->facts.is_batch;
    const char *nodes =
        facts_variable(spank, is_batch ? "SLURM_JOB_NODELIST" : "SLURM_STEP_NODELIST");
    step->entry = (struct entry){
        .time = step->began,
        .node = text_copy(orders->node),
        .job = orders->job,
        .step = step_id_text(orders->step),
        .uid = step->uid,
        .node_count = is_batch ? orders->facts.job_nodes : orders->facts.nodes,
        .reported = {.user = text_copy(facts_variable(spank, "SLURM_JOB_USER")),
                     .account = text_copy(facts_variable(spank, ACCOUNT_VARIABLE)),
                     .partition = text_copy(facts_variable(spank, PARTITION_VARIABLE)),
                     .nodes = text_copy(nodes)}};
    entry_make_safe(&step->entry);
}

static void add_end(struct entry *entry, const struct task_ends *ends)
{
    CLEANUP(deaths_clear) struct deaths deaths = {0};
    AUTO_FINDINGS struct findings findings = {0};
    deaths_note(&deaths, ends);
    deaths_judge(&deaths, &findings);
    entry_add_findings(&entry->findings, &findings);
    struct death death = ends->crash.present ? ends->crash : ends->first;
    entry_set_end(entry,
                  (struct entry_failure){death.present, death.rank, death.signal, death.status});
    if (ends->memory.present)
        text_replace(&entry->end, text_copy(END_MEMORY));
}

void history_end(struct step *step, const struct task_ends *ends)
{
    struct entry *entry = &step->entry;
    if (!entry->job)
        return;
    entry->time = time(NULL);
    entry->seconds = (int)(entry->time - step->began);
    entry->by = text_copy(BY_ROOT);
    add_end(entry, ends);
    entry_add_findings(&entry->findings, &step->plan.findings);
    if (step->shared->decision.header.refused)
        text_replace(&entry->end, text_copy(END_REFUSED));
    else if (!step->tasks_exited) /* Slurm could not start them */
        text_replace(&entry->end, text_copy(END_KILLED));
    if (!daemon_tell(step_record_write(&(struct step_record){*entry})) &&
        step->config.history_syslog) {
        AUTO_FREE char *line = entry_line(entry);
        system_log_send(SYSTEM_LOG_SOCKET, line);
    }
    entry_clear(entry);
}
