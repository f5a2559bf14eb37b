/* The batch step's watchdog looks at the other nodes only while its own node's ranks are still. */
#include "agent/watchdog.h"

#include "lib/hangs/hang.h"
#include "lib/messages/wire.h"
#include "lib/report/render.h"
#include "lib/stacks/job_snapshots.h"
#include "lib/util/deadline.h"

#include <signal.h>

enum { SURVEY_LIMIT_MS = 30000, RAREST_SURVEY_SECONDS = 3600 };

static struct {
    json_object *earlier; /* the last survey's snapshots, by node */
    double taken, pause;
    struct strings reported;
} history;

static void keep_snapshot(json_object *snapshot, void *all)
{
    if (field_text(snapshot, "node"))
        put(all, field_text(snapshot, "node"), json_object_get(snapshot));
}

static json_object *survey(const struct watch *watch)
{
    AUTO_JSON json_object *all = json_object_new_object();
    CLEANUP(survey_outcome_clear) struct survey_outcome outcome = {0};
    struct stacks_request request = {field_text(watch->orders, "slurm_bin"),
                                     field_text(watch->orders, "job"),
                                     WORLD_OF_MPIRUN,
                                     false,
                                     true,
                                     SURVEY_LIMIT_MS};
    AUTO_FREE char *problem = stacks_survey(&request, keep_snapshot, all, &outcome);
    return problem || outcome.silent.count ? NULL : json_object_get(all);
}

static void judge(const struct watch *watch, const struct ranks *ranks, json_object *all)
{
    AUTO_GROUPS struct stack_groups groups = {0};
    AUTO_FINDINGS struct findings findings = {0};
    const char *doubt = NULL;
    json_object_object_foreach (all, node, snapshot) {
        json_object *before = field(history.earlier, node);
        if (snapshot_has_moved(before, snapshot))
            return;
        doubt = doubt ? doubt : snapshot_doubt(before, snapshot, now_seconds() - history.taken);
        groups_read(&groups, snapshot);
    }
    groups_add_missing(&groups);
    groups_finish(&groups);
    hang_judge(&groups, watch->seconds, doubt, &findings);
    if (!hang_is_news(&history.reported, &findings))
        return;
    /* mpirun throws away what its daemons' step prints. */
    AUTO_JSON json_object *message = message_new("hang");
    put_findings(message, &findings);
    if (!watch_call_srun(watch, message))
        findings_print(stderr, &findings, (struct render_style){0});
    if (findings.items->severity != SEVERITY_ERROR || !field_flag(watch->orders, "kill"))
        return;
    /* mpirun then ends the others, and exits with a failure. */
    EACH_IN (rank, ranks)
        kill(rank->pid, SIGKILL);
    strings_clear(&history.reported);
}

void watch_mpirun(const struct watch *watch, const struct ranks *ranks)
{
    last_words_prepare(watch, ranks);
    double still = watch->looked - watch->still_since;
    /* The script may run mpirun again. */
    if (!ranks->count)
        strings_clear(&history.reported);
    if (!ranks->count || !field_flag(watch->latest, "waiting") || still <= 0) {
        release_json(&history.earlier);
        history.pause = watch->seconds;
        return;
    }
    if (history.earlier && now_seconds() - history.taken < history.pause)
        return;
    /* Each survey is a job step, so a long wait that is no hang is looked into ever more rarely. */
    if (!history.earlier && still < watch->seconds / 3.0)
        return;
    json_object *all = survey(watch);
    if (all && history.earlier) {
        judge(watch, ranks, all);
        history.pause = smaller(2 * (int)history.pause, RAREST_SURVEY_SECONDS);
    }
    json_object_put(history.earlier);
    history.earlier = all ? all : json_object_new_object();
    history.taken = now_seconds();
}
