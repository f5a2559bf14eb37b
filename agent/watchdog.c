#include "agent/watchdog.h"

#include "lib/messages/srun_link.h"
#include "lib/policy/policy.h"
#include "lib/stacks/traffic.h"
#include "lib/util/deadline.h"
#include "lib/util/process.h"

#include <signal.h>

enum { NAP_MS = 250, HEARTBEAT_WAIT_MS = 1000 };

/* Reading every rank's shared memory costs, so one rank is asked first, and mostly that is enough.
 */
static void add_traffic(struct watch *watch, const struct ranks *ranks, json_object *snapshot)
{
    const char *sysfs = field_text(watch->orders, "sysfs");
    put_traffic(snapshot, ranks->items, 1, sysfs);
    int64_t witness = field_number(snapshot, "traffic", 0);
    if (witness == watch->witness_traffic && ranks->count > 1)
        put_traffic(snapshot, ranks->items, ranks->count, sysfs);
    watch->witness_traffic = witness;
}

static void look(struct watch *watch, const struct ranks *ranks)
{
    json_object *snapshot =
        snapshot_take(ranks, MAIN_THREADS, field_text(watch->orders, "world"), &watch->expected);
    if (field_flag(snapshot, "waiting") && ranks->count)
        add_traffic(watch, ranks, snapshot);
    /* A long gap means that this process was suspended, and the ranks with it. */
    double now = now_seconds();
    bool slept = (now - watch->looked) * 1000 > watch_gap_ms(watch->seconds);
    if (slept || snapshot_has_moved(watch->latest, snapshot)) {
        json_object_put(watch->baseline);
        watch->baseline = json_object_get(snapshot);
        watch->still_since = now;
    } else if (field_flag(snapshot, "waiting") && !field(watch->baseline, "own_work")) {
        snapshot_add_other_threads(snapshot, ranks);
        put_text(watch->baseline, "own_work", field_text(snapshot, "own_work"));
    }
    watch->looked = now;
    json_object_put(watch->latest);
    watch->latest = snapshot;
}

bool watch_call_srun(const struct watch *watch, json_object *message)
{
    json_object *orders = watch->orders;
    struct srun_link link = {field_text(orders, "address"), field_count(orders, "port"),
                             field_text(orders, "secret"), field_text(orders, "node")};
    AUTO_JSON json_object *reply = srun_call(&link, message, HEARTBEAT_WAIT_MS);
    return reply != NULL;
}

static void tell_srun(const struct watch *watch)
{
    double still = watch->looked - watch->still_since;
    AUTO_JSON json_object *message = message_new("watch");
    put(message, "groups", json_object_get(field(watch->latest, "groups")));
    put_real(message, "still", still);
    put_text(message, "doubt", snapshot_doubt(watch->baseline, watch->latest, still));
    watch_call_srun(watch, message);
}

static bool is_alive(pid_t pid)
{
    return process_living_thread(pid) != 0;
}

static bool has_tasks(json_object *orders, const struct ranks *ranks)
{
    bool found = is_alive(field_count(orders, "task"));
    EACH_IN (rank, ranks)
        found = found || is_alive(rank->pid);
    return found;
}

/*
 * Not every site's process tracking would end this process with the step, and under
 * srun --wait-for-children the step would wait for it.
 */
static bool nap_while_step_runs(const struct watch *watch, struct ranks *ranks)
{
    json_object *orders = watch->orders;
    int64_t deadline = deadline_in(watch_interval_ms(watch->seconds));
    while (!deadline_passed(deadline) && has_tasks(orders, ranks) &&
           is_alive(field_count(orders, "stepd")))
        sleep_ms(larger(1, smaller(NAP_MS, (int)(deadline - now_ms()))));
    ranks_clear(ranks);
    *ranks = ranks_find(field_text(orders, "jobs"), field_text(orders, "world"),
                        field_text(orders, "node"));
    return has_tasks(orders, ranks) && is_alive(field_count(orders, "stepd"));
}

void watch_run(json_object *orders)
{
    static struct watch watch;
    watch = (struct watch){.orders = orders, .seconds = field_count(orders, "seconds")};
    const char *world = field_text(orders, "world");
    ranges_parse(&watch.expected, field_text(orders, "ranks"));
    /* Signals for the program reach all of the step's processes. */
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR2, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    AUTO_RANKS struct ranks ranks = {0};
    while (nap_while_step_runs(&watch, &ranks)) {
        look(&watch, &ranks);
        if (text_equal(world, WORLD_OF_MPIRUN))
            watch_mpirun(&watch, &ranks);
        else
            tell_srun(&watch);
    }
    last_words_say(&watch);
}
