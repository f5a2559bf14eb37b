#include "agent/watchdog_run.h"

#include "agent/launch.h"
#include "lib/slurm/step_id.h"
#include "lib/util/deadline.h"
#include "lib/util/process.h"

#include <signal.h>

static char *step;

void run_watch_start(struct watchdog *watchdog, struct agent *agent, pid_t rank)
{
    const struct agent_orders *orders = &agent->orders;
    const struct rank_record *record = records_find(&agent->records, rank);
    if (watchdog->agent || !orders->policy.hang_seconds || !orders->srun.port || !record)
        return;
    bool by_srun = record->facts.launcher == LAUNCHER_SRUN;
    *watchdog = (struct watchdog){
        .is_on = true,
        .agent = agent,
        .jobs = by_srun ? text_format("%u", orders->job) : NULL,
        .world = by_srun ? step_id_text(orders->step) : text_copy(WORLD_OF_MPIRUN),
        .next_look = deadline_in(watch_interval_ms(orders->policy.hang_seconds))};
    step = text_format("%u.%u", orders->job, orders->step);
    AUTO_FREE char *own_tasks = process_variable(rank, "SLURM_GTIDS");
    if (by_srun && !agent->facts.heterogeneous)
        ranges_parse(&watchdog->expected, own_tasks);
    descriptors_allow_all();
}

struct ranks run_watch_ranks(const struct watchdog *watchdog)
{
    struct ranks ranks = {0};
    EACH_IN (record, &watchdog->agent->records)
        if (record->number >= 0 && !record->is_child && record_is_alive(record))
            *APPEND(&ranks) = (struct rank){record->number,
                                            record->size,
                                            text_copy(watchdog->world),
                                            process_living_thread(record->pid),
                                            record->started,
                                            .has_mpi = true};
    return ranks;
}

/* A parent that no launcher started is no rank, and so is not looked at. */
static bool were_spawned(const struct ranks *ranks)
{
    EACH_IN (rank, ranks) {
        AUTO_TEXT_MAP struct text_map environment = process_environment(rank->pid);
        if (text_map_get(&environment, "OMPI_PARENT_PORT") ||
            text_equal(text_map_get(&environment, "PMI_SPAWNED"), "1"))
            return true;
    }
    return false;
}

void run_watch_complete(const struct watchdog *watchdog, struct watch_report *report)
{
    report->step = step;
    report->by_srun = watchdog->jobs != NULL;
    report->sizes = watchdog->latest.sizes;
    report->done = !watchdog->is_on || !watchdog->ranks.count;
    if (report->still >= watchdog->agent->orders.policy.hang_seconds &&
        were_spawned(&watchdog->ranks))
        report->doubt = "they were spawned, and may wait for their parent";
}

/* mpirun then ends the others, and exits with a failure. */
void run_watch_end_launch(const struct watchdog *watchdog)
{
    if (watchdog->jobs)
        launch_cancel_step(&watchdog->agent->orders);
    EACH_IN (rank, &watchdog->ranks)
        if (process_started(rank->pid) == rank->started)
            kill(rank->pid, SIGKILL);
}
