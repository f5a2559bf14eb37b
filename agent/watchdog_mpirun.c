#include "agent/watchdog_mpirun.h"

#include "lib/hangs/hang.h"
#include "lib/hangs/reason.h"
#include "lib/stacks/job_snapshots.h"
#include "lib/util/deadline.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_NODES_LIMIT_MS = 30000, RAREST_LOOK_SECONDS = 3600 };

static int by_node(const void *a, const void *b)
{
    return strcmp(((const struct snapshot *)a)->node, ((const struct snapshot *)b)->node);
}

/* None, unless every node answered. */
static struct snapshots look_at_all_nodes(const struct mpirun_watch *watch)
{
    AUTO_FREE char *job = text_format("%u", watch->job);
    struct stacks_request request = {.slurm_bin = watch->agent->orders.slurm_bin,
                                     .job = job,
                                     .step = WORLD_OF_MPIRUN,
                                     .traffic = true,
                                     .limit_ms = ALL_NODES_LIMIT_MS};
    CLEANUP(job_snapshots_clear) struct job_snapshots taken = job_snapshots_take(&request);
    struct snapshots all = {0};
    if (!taken.problem && !taken.silent.count && taken.nodes.count) {
        all = taken.nodes;
        taken.nodes = (struct snapshots){0};
        qsort(all.items, all.count, sizeof *all.items, by_node);
    }
    return all;
}

static void judge(struct mpirun_watch *watch, const struct ranks *ranks,
                  const struct snapshots *all)
{
    const struct policy *policy = &watch->agent->orders.policy;
    struct hang_signs signs = {0};
    for (size_t i = 0; i < all->count; i++) {
        const struct snapshot *before = &watch->earlier.items[i];
        if (snapshot_has_moved(before, &all->items[i]))
            return;
        signs.may_have_thread |= snapshot_may_have_thread(before, &all->items[i]);
        signs.doubt = signs.doubt
                          ? signs.doubt
                          : snapshot_doubt(before, &all->items[i], now_seconds() - watch->taken);
    }
    AUTO_GROUPS struct stack_groups groups = snapshots_merge(all, true);
    AUTO_FINDINGS struct findings findings = {0};
    signs.diagnosis = reason_in_snapshots(all, &groups);
    hang_judge(&groups, policy->hang_seconds, &signs, &findings);
    diagnosis_clear(&signs.diagnosis);
    if (!hang_is_news(&watch->reported, &findings))
        return;
    bool kills = findings.items->severity == SEVERITY_ERROR && policy_kills(policy);
    outlet_deliver(&watch->agent->outlet, &findings);
    if (!kills)
        return;
    /* mpirun then ends the others, and exits with a failure. */
    script_take_kill(&watch->agent->script);
    ranks_kill(ranks);
    strings_clear(&watch->reported);
}

void mpirun_watch_judge(struct mpirun_watch *watch, const struct ranks *ranks, double still)
{
    int seconds = watch->agent->orders.policy.hang_seconds;
    /* The script may run mpirun again. */
    if (!ranks->count)
        strings_clear(&watch->reported);
    if (!ranks->count || still <= 0) {
        snapshots_clear(&watch->earlier);
        watch->has_looked = false;
        watch->pause = seconds;
        return;
    }
    if (watch->has_looked ? now_seconds() - watch->taken < watch->pause : still < seconds / 3.0)
        return;
    struct snapshots all = look_at_all_nodes(watch);
    if (all.count && all.count == watch->earlier.count)
        judge(watch, ranks, &all);
    /* Each look is a job step, so a long wait that is no hang is looked into ever more rarely. */
    if (all.count && watch->has_looked)
        watch->pause = smaller(2 * (int)watch->pause, RAREST_LOOK_SECONDS);
    snapshots_clear(&watch->earlier);
    watch->earlier = all;
    watch->has_looked = true;
    watch->taken = now_seconds();
}

void mpirun_watch_clear(struct mpirun_watch *watch)
{
    snapshots_clear(&watch->earlier);
    strings_clear(&watch->reported);
}
