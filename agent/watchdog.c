#include "agent/watchdog.h"

#include "agent/watchdog_run.h"
#include "lib/hangs/node_records.h"
#include "lib/slurm/step_id.h"
#include "lib/stacks/look.h"
#include "lib/stacks/traffic.h"
#include "lib/util/deadline.h"
#include "lib/util/process.h"

#include <stdlib.h>

enum { REPORT_WAIT_MS = 1000 };

/* One watchdog sees to mpirun's ranks: the batch step's, or else that of its first daemon. */
static bool is_needed(const struct agent_orders *orders, const struct launch *launch)
{
    if (launch->facts.is_batch)
        return true;
    return orders->srun.port &&
           (!launch->found.is_launcher ||
            (orders->srun_is_outside && text_equal(plan_get(&launch->plan, "SLURM_NODEID"), "0")));
}

void watchdog_start(struct watchdog *watchdog, struct agent *agent, const struct launch *launch,
                    pid_t task)
{
    const struct agent_orders *orders = &agent->orders;
    if (watchdog->agent || !orders->policy.hang_seconds || !is_needed(orders, launch))
        return;
    bool for_mpirun = launch->facts.is_batch || launch->found.is_launcher;
    /* In a heterogeneous job, the tasks are told the first component's number. */
    uint32_t job =
        (uint32_t)text_to_count(plan_get(&launch->plan, "SLURM_JOB_ID"), (int)orders->job);
    *watchdog = (struct watchdog){
        .is_on = true,
        .for_mpirun = for_mpirun,
        .agent = agent,
        .task = task,
        .jobs = text_format("%u,%u", orders->job, job),
        .world = for_mpirun ? text_copy(WORLD_OF_MPIRUN) : step_id_text(orders->step),
        .next_look = deadline_in(watch_interval_ms(orders->policy.hang_seconds)),
        .mpirun = {.agent = agent, .job = job}};
    /* A heterogeneous step's tasks are numbered across its components, which this list is not. */
    if (!for_mpirun && !launch->facts.heterogeneous)
        ranges_parse(&watchdog->expected, plan_get(&launch->plan, "SLURM_GTIDS"));
    descriptors_allow_all();
}

static struct ranks find_ranks(const struct watchdog *watchdog)
{
    if (!watchdog->jobs)
        return run_watch_ranks(watchdog);
    struct ranks ranks = ranks_find(watchdog->jobs, watchdog->world, watchdog->agent->orders.node);
    /* A batch script's `mpi-diag run` watches its own. */
    AUTO_FREE char *run = watchdog->for_mpirun && ranks.count
                              ? process_variable(ranks.items->pid, RUN_VARIABLE)
                              : NULL;
    if (run)
        ranks_clear(&ranks);
    return ranks;
}

static void add_exited(struct watchdog *watchdog, struct snapshot *snapshot)
{
    AUTO_RANGES struct ranges gone =
        groups_lack(&snapshot->groups, watchdog->world, &watchdog->expected);
    struct place place = {.world = watchdog->world, .exited = !snapshot->sealed};
    if (snapshot->sealed)
        place.trouble = "its program is execute-only or privileged, or has erased its environment";
    groups_add(&snapshot->groups, &place, &gone, NULL);
}

/* Reading every rank's shared memory costs, so one rank is read first, and mostly that is enough.
 */
static void add_traffic(struct watchdog *watchdog, struct snapshot *snapshot)
{
    const struct ranks *ranks = &watchdog->ranks;
    const char *sysfs = watchdog->agent->orders.facts.sysfs;
    traffic_read(snapshot, ranks->items, 1, sysfs);
    int64_t witness = snapshot->traffic;
    if (witness == watchdog->witness_traffic && ranks->count > 1)
        traffic_read(snapshot, ranks->items, ranks->count, sysfs);
    watchdog->witness_traffic = witness;
}

static void look(struct watchdog *watchdog, int seconds)
{
    struct snapshot snapshot = look_at_ranks(&watchdog->ranks, MAIN_THREADS);
    add_exited(watchdog, &snapshot);
    if (watchdog->records.count) {
        snapshot.waits = records_waits(&watchdog->records);
        /* What was read while they moved fits neither these stacks nor the other nodes' waits. */
        snapshot.stopped |= records_moves(&watchdog->records) != watchdog->moves;
    }
    if (snapshot.waiting && watchdog->ranks.count)
        add_traffic(watchdog, &snapshot);
    /* A long gap means that this process was suspended, and the ranks with it. */
    double now = now_seconds();
    bool slept = !watchdog->looked || (now - watchdog->looked) * 1000 > watch_gap_ms(seconds);
    if (slept || snapshot_has_moved(&watchdog->latest, &snapshot)) {
        snapshot_clear(&watchdog->baseline);
        record_copy(&SNAPSHOT_TYPE, &watchdog->baseline, &snapshot);
        watchdog->still_since = now;
    } else if (snapshot.waiting && !watchdog->baseline.own_work) {
        look_for_own_work(&watchdog->baseline, &watchdog->ranks);
    }
    watchdog->looked = now;
    snapshot_clear(&watchdog->latest);
    watchdog->latest = snapshot;
}

static void report_to_srun(struct watchdog *watchdog, double still)
{
    const struct agent_orders *orders = &watchdog->agent->orders;
    struct watch_report report = {
        .node = orders->node,
        .groups = watchdog->latest.groups,
        .still = still,
        /* They are most of the message, and are not judged earlier. */
        .waits = still >= orders->policy.hang_seconds ? watchdog->latest.waits : NULL,
        .may_have_thread = snapshot_may_have_thread(&watchdog->baseline, &watchdog->latest),
        .is_moving = watchdog->latest.is_moving,
        .has_stopped = watchdog->has_stopped,
        .doubt = (char *)snapshot_doubt(&watchdog->baseline, &watchdog->latest, still)};
    if (watchdog->agent->run.socket)
        run_watch_complete(watchdog, &report);
    else if (!report_is_due(&watchdog->pace, &report, orders->srun.nodes,
                            orders->policy.hang_seconds, now_ms()))
        return;
    AUTO_JSON json_object *json =
        srun_ask(&orders->srun, watch_report_write(&report), REPORT_WAIT_MS);
    READ_MESSAGE(watch_reply, reply, json);
    if (!json)
        watchdog->pace = (struct report_pace){0};
    watchdog->others_move = reply.others_move;
    if (reply.ends_launch)
        run_watch_end_launch(watchdog);
}

/*
 * Not every site's process tracking would end the agent with the step, and under
 * srun --wait-for-children the step would wait for it.
 */
static bool step_runs(const struct watchdog *watchdog)
{
    if (watchdog->agent->run.socket)
        return watchdog->agent->listener >= 0;
    bool has_tasks = process_living_thread(watchdog->task);
    EACH_IN (rank, &watchdog->ranks)
        has_tasks = has_tasks || process_living_thread(rank->pid);
    return has_tasks && process_living_thread(watchdog->agent->orders.owner);
}

/* At a time limit, the ranks may be the first to go, and Open MPI 6's mpirun outlasts them. */
enum { MPIRUN_LINGER_MS = 5000 };

static void remember_for_verdict(struct watchdog *watchdog)
{
    struct script *script = &watchdog->agent->script;
    if (!watchdog->latest.groups.count && !watchdog->latest.is_moving &&
        (++watchdog->looks_without_ranks < 2 || !deadline_passed(watchdog->ranks_kept_until)))
        return;
    groups_clear(&script->ranks);
    groups_merge(&script->ranks, &watchdog->latest.groups, NULL);
    watchdog->looks_without_ranks = 0;
    watchdog->ranks_kept_until = deadline_in(MPIRUN_LINGER_MS);
}

int watchdog_due_in(const struct watchdog *watchdog)
{
    return (int)(watchdog->next_look - now_ms());
}

static void judge(struct watchdog *watchdog, double still)
{
    if (!watchdog->for_mpirun) {
        report_to_srun(watchdog, still);
        return;
    }
    const struct snapshot *latest = &watchdog->latest;
    /* A rank outside MPI may be a straggler, but is mostly at work, so that is looked into later.
     */
    bool may_straggle = latest->waits && still >= watchdog->agent->orders.policy.hang_seconds;
    remember_for_verdict(watchdog);
    mpirun_watch_judge(&watchdog->mpirun, &watchdog->ranks,
                       latest->waiting || may_straggle ? still : 0);
}

static void report_without_look(struct watchdog *watchdog, bool has_stopped)
{
    snapshot_clear(&watchdog->latest);
    watchdog->latest = (struct snapshot){.is_moving = true};
    watchdog->has_stopped = has_stopped;
    judge(watchdog, 0);
}

/* Whether any node's records have moved lately. While they do, no stack is read. */
static bool records_move(struct watchdog *watchdog, int seconds)
{
    if (!watchdog->records.count)
        return false;
    int64_t moves = records_moves(&watchdog->records);
    if (moves != watchdog->moves) {
        watchdog->moves = moves;
        watchdog->moved = now_seconds();
        if (!watchdog->latest.is_moving || watchdog->has_stopped)
            report_without_look(watchdog, false);
        return true;
    }
    if (now_seconds() - watchdog->moved < seconds / 3.0)
        return true;
    if (watchdog->others_move || watchdog->latest.is_moving)
        report_without_look(watchdog, true);
    return watchdog->others_move;
}

static void look_if_still(struct watchdog *watchdog)
{
    const struct agent_orders *orders = &watchdog->agent->orders;
    int seconds = orders->policy.hang_seconds;
    /* A run takes a silent node for gone. */
    bool is_under_run = watchdog->agent->run.socket;
    if (step_runs(watchdog) && records_move(watchdog, seconds)) {
        if (is_under_run)
            report_to_srun(watchdog, 0);
        return;
    }
    ranks_clear(&watchdog->ranks);
    watchdog->ranks = find_ranks(watchdog);
    watchdog->is_on = step_runs(watchdog);
    if (!watchdog->is_on) {
        if (is_under_run)
            report_to_srun(watchdog, 0);
        return;
    }
    if (node_records_refresh(&watchdog->records, &watchdog->ranks)) {
        watchdog->moves = 0;
        records_move(watchdog, seconds);
        return;
    }
    look(watchdog, seconds);
    judge(watchdog, watchdog->looked - watchdog->still_since);
}

void watchdog_tend(struct watchdog *watchdog)
{
    if (!watchdog->is_on || (watchdog_due_in(watchdog) > 0 && step_runs(watchdog)))
        return;
    look_if_still(watchdog);
    watchdog->next_look =
        deadline_in(watch_interval_ms(watchdog->agent->orders.policy.hang_seconds));
}

void watchdog_clear(struct watchdog *watchdog)
{
    free(watchdog->jobs);
    free(watchdog->world);
    ranges_clear(&watchdog->expected);
    ranks_clear(&watchdog->ranks);
    open_records_clear(&watchdog->records);
    snapshot_clear(&watchdog->latest);
    snapshot_clear(&watchdog->baseline);
    mpirun_watch_clear(&watchdog->mpirun);
}
