#include "spank/stepd/exits.h"

#include "lib/delivery/outlet.h"
#include "lib/messages/daemon_link.h"
#include "lib/messages/to_script.h"
#include "lib/slurm/step_id.h"
#include "lib/util/deadline.h"
#include "lib/util/memory_cgroup.h"
#include "lib/util/process.h"
#include "lib/verdict/deaths.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { SAMPLE_WAIT_MS = 300, POLL_MS = 10 };
enum { VERDICT_LIMIT_MS = 8000 };
enum { SIGNALLING_MS = 250, SIGNALLING_POLL_NS = 100000 };

/* What is known so far. */
static struct task_ends ends;

static bool is_crash(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGSYS || number == SIGXCPU || number == SIGXFSZ ||
           number == SIGTRAP;
}

static struct memory_kill memory_kill_of(const struct step *step)
{
    AUTO_FREE char *folder = memory_cgroup_of("/sys/fs/cgroup", step->shared->cgroups);
    struct memory_record record = folder ? memory_cgroup_read(folder) : (struct memory_record){0};
    return (struct memory_kill){record.kills > 0, record.limit, record.peak, record.kills_all};
}

/* The daemon is asked to look once more, as a flap may be newer than its last sample. */
static void add_fabric_events(struct step *step)
{
    int64_t deadline = deadline_in(SAMPLE_WAIT_MS);
    for (bool refresh = true; step->has_ports && !step->daemon_failed;
         refresh = false, sleep_ms(POLL_MS)) {
        AUTO_JSON json_object *json =
            daemon_call(health_request_write(&(struct health_request){refresh}), NULL, NULL);
        READ_MESSAGE(health_reply, reply, json);
        step->daemon_failed = !json;
        if (reply.health.sampling && !deadline_passed(deadline))
            continue;
        EACH_IN (event, &reply.health.events)
            if (event->time >= step->began)
                *APPEND(&ends.events) = (struct fabric_event){event->time, text_copy(event->id),
                                                              text_copy(event->text)};
        return;
    }
}

static void add_all_exited(const struct step *step, spank_t spank)
{
    AUTO_RANGES struct ranges ranks = {0};
    AUTO_FREE char *world = step_id_text(step->orders.step);
    for (uint32_t task = 0, rank = 0; task < (uint32_t)step->orders.facts.local_tasks; task++)
        if (spank_get_item(spank, S_JOB_LOCAL_TO_GLOBAL_ID, task, &rank) == ESPANK_SUCCESS)
            ranges_add(&ranks, rank, rank);
    groups_add(&ends.watch.groups, &(struct place){.world = world, .exited = true}, &ranks, NULL);
    ends.watch.done = true;
}

/*
 * Tasks that were killed together can be reaped far apart, as freeing their memory takes time.
 * A thread of slurmstepd signals them one by one, and does not sleep until it is through.
 */
static bool some_task_lives(const struct step *step, spank_t spank)
{
    int64_t deadline = deadline_in(SIGNALLING_MS);
    while (!other_threads_sleep(step->orders.owner) && !deadline_passed(deadline))
        nanosleep(&(struct timespec){0, SIGNALLING_POLL_NS}, NULL);
    AUTO_PIDS struct pids all = processes_all();
    EACH_IN (pid, &all) {
        uint32_t task = 0;
        if (spank_get_item(spank, S_JOB_PID_TO_LOCAL_ID, *pid, &task) == ESPANK_SUCCESS &&
            process_lives_on(*pid))
            return true;
    }
    return false;
}

/* Root only passes these on, and never opens them. */
static void add_outputs(const struct step *step, spank_t spank)
{
    int task = TASKS_WITH_OUTPUTS;
    spank_get_item(spank, S_TASK_ID, &task);
    for (int i = 0; i < 2 && task >= 0 && task < TASKS_WITH_OUTPUTS; i++) {
        AUTO_FREE char *path = must(strndup(step->shared->outputs[task][i], OUTPUT_PATH_LIMIT));
        if (*path)
            strings_add_once(&ends.outputs, path);
    }
}

/* True if it is news. */
static bool record_exit(const struct step *step, spank_t spank)
{
    int status = 0;
    uint32_t rank = 0;
    spank_get_item(spank, S_TASK_EXIT_STATUS, &status);
    spank_get_item(spank, S_TASK_GLOBAL_ID, &rank);
    struct death death = {.present = true,
                          .rank = (int)rank,
                          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                          .status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                          .dumped_core = WIFSIGNALED(status) && WCOREDUMP(status)};
    if (is_crash(death.status - SHELL_SIGNAL_BASE) || death.status == SHELL_SIGNAL_BASE + SIGKILL)
        death.signal = death.status - SHELL_SIGNAL_BASE;
    bool is_first = status && !ends.first.present;
    if (is_first) {
        ends.first = death;
        bool may_be_slurm = death.signal == SIGKILL && ends.tasks_remain;
        ends.outlived = may_be_slurm && some_task_lives(step, spank);
        ends.together = may_be_slurm && !ends.outlived;
    }
    bool is_first_crash = is_crash(death.signal) && !ends.crash.present && !ends.is_batch;
    if (is_first_crash)
        ends.crash = death;
    /* A shell also passes on the signals by which a step is cancelled. */
    bool is_first_exit = death.status && !death.signal && !ends.exit.present &&
                         death.status != SHELL_SIGNAL_BASE + SIGINT &&
                         death.status != SHELL_SIGNAL_BASE + SIGTERM;
    if (is_first_exit)
        ends.exit = death;
    bool is_news = is_first || is_first_crash || is_first_exit;
    if (is_news)
        add_outputs(step, spank);
    return is_news;
}

static void print_through_slurm(const char *text)
{
    AUTO_FREE char *copy = text_copy(text);
    for (char *rest = copy, *line = NULL; (line = strsep(&rest, "\n")) && *line;)
        slurm_spank_log("%s", line);
}

/* Without an srun, as in a batch step, only this node's tasks can be judged. */
static void judge_here(const struct step *step)
{
    CLEANUP(outlet_clear)
    struct outlet outlet = {.print = print_through_slurm, .report.policy = &step->orders.policy};
    CLEANUP(deaths_clear) struct deaths deaths = {0};
    AUTO_FINDINGS struct findings findings = {0};
    deaths_note(&deaths, &ends);
    deaths_judge(&deaths, &findings);
    outlet_deliver(&outlet, &findings);
}

/* Slurm is about to kill the script's agent, so this waits until that has given its verdict. */
static bool hand_to_agent(const struct step *step)
{
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    struct script_news news = {.ends = ends, .has_ended = true};
    news.cpu_ms = (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000 +
                  (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1000;
    return script_tell(step->uid, step->orders.job, &news, VERDICT_LIMIT_MS);
}

void exits_note(struct step *step, spank_t spank, bool is_last)
{
    const struct agent_orders *orders = &step->orders;
    ends.watch.node = orders->node;
    ends.is_batch = orders->facts.is_batch;
    ends.launches = ends.is_batch || step->shared->decision.header.launches;
    ends.tasks_remain = !is_last;
    if (step->shared->decision.header.refused || (!record_exit(step, spank) && !is_last))
        return;
    ends.memory = memory_kill_of(step);
    if (is_last && ends.first.present)
        add_fabric_events(step);
    if ((ends.is_batch && hand_to_agent(step)) ||
        (!ends.first.present && !ends.memory.present && !orders->policy.hang_seconds))
        return;
    if (is_last && orders->policy.hang_seconds)
        add_all_exited(step, spank);
    if (!srun_send(&orders->srun, task_ends_write(&ends), SRUN_WAIT_MS) && is_last)
        judge_here(step);
}

const struct task_ends *exits_so_far(void)
{
    return &ends;
}
