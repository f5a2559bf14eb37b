#include "lib/delivery/to_history.h"

#include "lib/history/system_log.h"
#include "lib/messages/daemon_link.h"
#include "lib/slurm/nodes.h"
#include "lib/slurm/step_id.h"

#include <time.h>
#include <unistd.h>

static struct entry entry_for(const struct step_report *step, const struct findings *findings)
{
    struct entry entry = {.job = step->job, .step = step_id_text(step->step)};
    entry_add_findings(&entry.reported.findings, findings);
    return entry;
}

static bool tell(struct entry *entry)
{
    entry_make_safe(entry);
    /* The daemon knows only the plugin's steps. */
    return text_equal(entry->step, "run") ||
           daemon_tell(step_news_write(&(struct step_news){*entry}));
}

void history_tell_launch(const struct step_report *step, const struct node_report *report)
{
    AUTO_ENTRY struct entry entry = entry_for(step, &report->findings);
    struct reported *reported = &entry.reported;
    reported->program = report->program ? text_copy(path_base(report->program)) : NULL;
    reported->mpi = text_copy(report->mpi);
    reported->refused = policy_refuses(step->policy, &report->findings);
    reported->would_refuse =
        !reported->refused && policy_would_refuse(step->policy, &report->findings);
    EACH_IN (change, &report->changes)
        if (change->id && !text_equal(change->kind, CHANGE_PROBE))
            strings_add_once(text_equal(change->kind, CHANGE_WITHHELD) ? &reported->would_change
                                                                       : &reported->changed,
                             change->id);
    tell(&entry);
}

void history_tell_findings(const struct step_report *step, const struct findings *findings)
{
    AUTO_ENTRY struct entry entry = entry_for(step, findings);
    if (entry.reported.findings.count)
        tell(&entry);
}

void history_tell_crash(const struct step_report *step, int rank, int signal_number)
{
    AUTO_ENTRY struct entry entry = entry_for(step, &(struct findings){0});
    entry.reported.crash = (struct entry_failure){true, rank, signal_number};
    tell(&entry);
}

void history_tell_verdict(const struct step_report *step, const struct finding *verdict,
                          bool may_log)
{
    struct findings first = {(struct finding *)verdict, verdict != NULL};
    AUTO_ENTRY struct entry entry = entry_for(step, &first);
    EACH_FINDING (finding, &step->shown)
        if (finding->severity != SEVERITY_FIXED)
            entry_add_findings(&entry.reported.findings, &(struct findings){finding, 1});
    if (!entry.reported.findings.count)
        return;
    entry.reported.refused = step->refused;
    entry_set_end(
        &entry, (struct entry_failure){verdict || step->exit_status, .status = step->exit_status});
    entry.failure.present = false;
    if (tell(&entry) || !may_log)
        return;
    entry.time = time(NULL);
    entry.by = text_copy(BY_USER);
    entry.node = node_own_name();
    entry.uid = getuid();
    AUTO_FREE char *line = entry_line(&entry);
    system_log_send(SYSTEM_LOG_SOCKET, line);
}
