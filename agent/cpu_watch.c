#include "agent/cpu_watch.h"

#include "lib/report/ids.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"
#include "lib/util/process.h"
#include "lib/verdict/cpu_use.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const int LOOK_GAPS_MS[] = {4000, 26000, 270000};
static const double YOUNGEST_SECONDS = 1, BUSY_SHARE = 0.25;

void cpu_watch_rank_starts(struct cpu_watch *watch)
{
    watch->looks = 0;
    if (!watch->next_look)
        watch->next_look = deadline_in(LOOK_GAPS_MS[0]);
}

static double age_of(const struct rank_record *rank)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 -
           (double)rank->started / (double)sysconf(_SC_CLK_TCK);
}

void cpu_watch_rank_finishes(struct cpu_watch *watch, const struct rank_record *rank)
{
    watch->program_seconds += age_of(rank);
    if (watch->next_look && watch->looks < (int)COUNT_OF(LOOK_GAPS_MS)) {
        watch->next_look = now_ms();
        watch->looks = COUNT_OF(LOOK_GAPS_MS);
    }
}

/* Other work on the node makes threads wait longer, but makes no more of them want a CPU. */
static struct cpu_demand demand_of(const struct rank_record *rank, cpu_set_t *all_masks)
{
    struct cpu_demand demand = {.ranks = 1};
    double age = age_of(rank);
    cpu_set_t masks = {0};
    AUTO_PIDS struct pids threads = process_threads(rank->pid);
    EACH_IN (thread, &threads) {
        cpu_set_t mask;
        AUTO_FREE char *times = file_value("/proc/%d/task/%d/schedstat", rank->pid, *thread);
        if (!times || age < YOUNGEST_SECONDS || sched_getaffinity(*thread, sizeof mask, &mask) < 0)
            continue;
        char *waited = NULL;
        double ran = strtod(times, &waited);
        double share = (ran + strtod(waited, NULL)) / 1e9 / age;
        demand.load += share;
        demand.busy_threads += share > BUSY_SHARE;
        CPU_OR(&masks, &masks, &mask);
    }
    CPU_OR(all_masks, all_masks, &masks);
    demand.cpus = CPU_COUNT(&masks);
    return demand;
}

static bool judge_ranks(const struct agent *agent, struct findings *findings)
{
    struct cpu_demand node = {0};
    cpu_set_t masks = {0};
    EACH_IN (rank, &agent->records) {
        if (rank->is_child || !record_is_alive(rank))
            continue;
        struct cpu_demand own = demand_of(rank, &masks);
        own.without_slurm = agent->facts.without_slurm;
        if (cpu_use_judge_demand(own, rank->facts.launcher, findings))
            return true;
        node.ranks++;
        node.busy_threads += own.busy_threads;
        node.load += own.load;
    }
    node.cpus = CPU_COUNT(&masks);
    return cpu_use_judge_demand(node, LAUNCHER_OTHER, findings);
}

static bool has_been_told(const struct agent *agent)
{
    EACH_STRING (key, &agent->told)
        if (text_starts(*key, ID_CPU_OVERSUBSCRIBED " "))
            return true;
    return false;
}

void cpu_watch_tend(struct cpu_watch *watch, struct agent *agent)
{
    if (!watch->next_look || !deadline_passed(watch->next_look))
        return;
    watch->next_look =
        ++watch->looks < (int)COUNT_OF(LOOK_GAPS_MS) ? deadline_in(LOOK_GAPS_MS[watch->looks]) : 0;
    if (watch->has_warned || has_been_told(agent) ||
        !policy_checks(&agent->orders.policy, ID_CPU_OVERSUBSCRIBED))
        return;
    AUTO_FINDINGS struct findings findings = {0};
    watch->has_warned = judge_ranks(agent, &findings);
    findings_place(&findings, agent->orders.node);
    if (watch->has_warned)
        outlet_deliver(&agent->outlet, &findings);
}

void cpu_watch_conclude(const struct cpu_watch *watch, struct agent *agent, int64_t cpu_ms)
{
    struct batch_use use = {.tasks = larger(agent->facts.tasks, agent->facts.nodes),
                            .ran_in_parallel = watch->saw_step,
                            .program_seconds = watch->program_seconds,
                            .cpu_seconds = (double)cpu_ms / 1000,
                            .seconds = (double)(now_ms() - watch->began) / 1000};
    EACH_IN (rank, &agent->records) {
        use.ran_in_parallel |= rank->facts.launcher != LAUNCHER_NONE || rank->is_child;
        if (rank->state == RANK_FINALISED)
            use.program = rank->name;
    }
    AUTO_FINDINGS struct findings findings = {0};
    if (policy_checks(&agent->orders.policy, ID_TASKS_UNUSED))
        cpu_use_judge_batch(use, &findings);
    /* Where an srun ran, the ranks were its agents' to see. */
    if (!watch->saw_step)
        step_report_note_unseen(&agent->outlet.report);
    findings_place(&findings, agent->orders.node);
    findings_take(&agent->outlet.report.unshown, &findings);
}
