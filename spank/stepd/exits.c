#include "spank/stepd/exits.h"

#include "lib/delivery/outlet.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"
#include "lib/util/memory_cgroup.h"
#include "lib/util/process.h"

#include <signal.h>
#include <sys/wait.h>

enum { SAMPLE_WAIT_MS = 300, POLL_MS = 10, SHELL_SIGNAL_BASE = 128 };
enum { SIGNALLING_MS = 250, SIGNALLING_POLL_NS = 100000 };

/* The node's first failure, and its first crash if that came later. */
static struct death {
    int rank, signal, status;
    bool happened, dumped_core;
} first, first_crash;
static bool together, outlived;

void exits_prepare(struct step *step)
{
    AUTO_FREE char *membership = file_value("/proc/self/cgroup");
    AUTO_FREE char *folder = memory_cgroup_of("/sys/fs/cgroup", membership);
    handoff_note_cgroup(step->handoff, folder);
}

static bool is_crash(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGSYS || number == SIGXCPU || number == SIGXFSZ ||
           number == SIGTRAP;
}

static void put_death(json_object *message, const char *key, struct death death)
{
    if (!death.happened)
        return;
    json_object *item = put_object(message, key);
    put_number(item, "rank", death.rank);
    put_number(item, "signal", death.signal);
    put_number(item, "status", death.status);
    put_flag(item, "dumped_core", death.dumped_core);
}

static void put_memory(json_object *message, const struct step *step)
{
    const char *folder = handoff_cgroup(step->handoff);
    struct memory_record record = *folder ? memory_cgroup_read(folder) : (struct memory_record){0};
    if (!record.kills)
        return;
    json_object *memory = put_object(message, "memory");
    put_number(memory, "limit", record.limit);
    put_number(memory, "peak", record.peak);
    put_flag(memory, "kills_all", record.kills_all);
}

/* The daemon is asked to look once more, as a flap may be newer than its last sample. */
static void put_fabric_events(json_object *message, const struct step *step)
{
    int64_t asked = now_ms();
    for (bool refresh = true; step->has_ports && !handoff_daemon_failed(step->handoff);
         refresh = false, sleep_ms(POLL_MS)) {
        AUTO_JSON json_object *request = message_new("health");
        put_flag(request, "refresh", refresh);
        AUTO_JSON json_object *reply = daemon_call(request, NULL, NULL);
        json_object *health = field(reply, "health");
        if (!reply)
            handoff_note_daemon_failed(step->handoff);
        if (!field_flag(health, "sampling") || deadline_passed(asked + SAMPLE_WAIT_MS)) {
            json_object *events = put_array(message, "events");
            EACH_JSON (event, field(health, "events"))
                if (field_number(event, "time", 0) >= step->began)
                    json_object_array_add(events, json_object_get(event));
            return;
        }
    }
}

static void put_all_exited(json_object *message, const struct step *step, spank_t spank)
{
    AUTO_RANGES struct ranges ranks = {0};
    for (uint32_t task = 0, rank = 0; task < (uint32_t)step->facts.local_tasks; task++)
        if (spank_get_item(spank, S_JOB_LOCAL_TO_GLOBAL_ID, task, &rank) == ESPANK_SUCCESS)
            ranges_add(&ranks, rank, rank);
    AUTO_FREE char *list = ranges_format(&ranks);
    AUTO_FREE char *world = text_format("%u", step->id);
    json_object *group = push_object(put_array(message, "groups"));
    put_text(group, "ranks", list);
    put_text(put_object(group, "place"), "world", world);
    put_flag(field(group, "place"), "exited", true);
    put_flag(message, "done", true);
}

/*
 * Tasks that were killed together can be reaped far apart, as freeing their memory takes time.
 * A thread of slurmstepd signals them one by one, and does not sleep until it is through.
 */
static bool some_task_lives(const struct step *step, spank_t spank)
{
    int64_t deadline = deadline_in(SIGNALLING_MS);
    while (!other_threads_sleep(step->stepd) && !deadline_passed(deadline))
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

/* True if it is news. A shell gives 128 and the number for a child that a signal ended. */
static bool record_exit(const struct step *step, spank_t spank)
{
    int status = 0;
    uint32_t rank = 0;
    spank_get_item(spank, S_TASK_EXIT_STATUS, &status);
    spank_get_item(spank, S_TASK_GLOBAL_ID, &rank);
    struct death death = {(int)rank, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                          WIFEXITED(status) ? WEXITSTATUS(status) : 0, true,
                          WIFSIGNALED(status) && WCOREDUMP(status)};
    if (is_crash(death.status - SHELL_SIGNAL_BASE) || death.status == SHELL_SIGNAL_BASE + SIGKILL)
        death.signal = death.status - SHELL_SIGNAL_BASE;
    bool news = status && !first.happened;
    if (news) {
        first = death;
        bool may_be_slurm = death.signal == SIGKILL && step->tasks_exited < step->facts.local_tasks;
        outlived = may_be_slurm && some_task_lives(step, spank);
        together = may_be_slurm && !outlived;
    }
    if (is_crash(death.signal) && !first_crash.happened && !step->facts.is_batch) {
        first_crash = death;
        news = true;
    }
    return news;
}

void exits_note(struct step *step, spank_t spank, bool is_last)
{
    if (!record_exit(step, spank) && !is_last)
        return;
    AUTO_JSON json_object *message = message_new("ended");
    if (handoff_refused(step->handoff))
        return;
    put_memory(message, step);
    if (!first.happened && !field(message, "memory") && !step->policy.hang_seconds)
        return;
    put_flag(message, "is_batch", step->facts.is_batch);
    put_flag(message, "launches", step->facts.is_batch || handoff_launches(step->handoff));
    put_flag(message, "outlived", outlived);
    put_flag(message, "together", together);
    put_flag(message, "tasks_remain", !is_last);
    put_death(message, "first", first);
    put_death(message, "crash", first_crash);
    if (is_last && first.happened)
        put_fabric_events(message, step);
    if (is_last && step->policy.hang_seconds)
        put_all_exited(message, step, spank);
    tell_ending(step, message, is_last);
}
