/*
 * usage: width launch|refusal|death|hang|hang-without-records NODES SLURM_BIN
 * This process is srun's real collector. The nodes are threads of its children, which call it all
 * at once over loopback, through the agent's own functions. What the user would see goes to
 * standard error, and the figures to standard output.
 */
#include "lib/hangs/report_pace.h"
#include "lib/util/deadline.h"
#include "lib/util/process.h"
#include "spank/srun/collector.h"
#include "tests/bench/ring.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NODES_IN_A_PROCESS = 500, STACK_SIZE = 128 << 10 };
/* From exec to MPI_Init, and the watchdog's looks in a period. */
enum { START_UP_MS = 1000, HANG_SECONDS = 240, LOOKS = 8 };

static struct {
    pthread_barrier_t together;
    atomic_int unanswered, late;
} * shared;

static const char *scenario;
static int nodes;
static struct policy policy;
static struct launch_settings settings;
static atomic_bool was_ended;

static void send_together(const struct srun_link *link, json_object *message)
{
    pthread_barrier_wait(&shared->together);
    shared->unanswered += !srun_send(link, message, SRUN_WAIT_MS);
}

static void launch(struct outlet *outlet, int number, bool at_init)
{
    AUTO_FREE char *hostid = text_format("%08x", number + 1);
    AUTO_FREE char *address = text_format("10.0.%d.%d eth0", number / 256, number % 256);
    struct node_report report = {
        .node = (char *)outlet->node,
        .changes = {&(struct change){"probe", CHANGE_PROBE, "LD_PRELOAD", "probe.so"}, 1},
        .refused = at_init && text_equal(scenario, "refusal"),
        .has_probe = true,
        .at_init = at_init,
        .node_count = nodes,
        .hostid = at_init ? NULL : hostid,
        .traits = {{&(struct text_pair){"a.out", "build 1"}, 1}, {&address, 1}}};
    if (report.refused)
        finding_add(&report.findings, "pmi-mismatch", SEVERITY_ERROR, "a.out needs PMI-2");
    pthread_barrier_wait(&shared->together);
    bool is_answered = outlet_deliver_report(outlet, &report);
    *(report.refused ? &shared->unanswered : &shared->late) += !is_answered;
    findings_clear(&report.findings);
}

/* The last node's rank crashes, and then Slurm kills all. */
static void die(const struct outlet *outlet, int number)
{
    struct rank_failure crash = {(char *)outlet->node, number * RANKS_PER_NODE, .is_task = true,
                                 .signal = SIGSEGV};
    struct death death = {true, crash.rank, number == nodes - 1 ? SIGSEGV : SIGKILL};
    struct task_ends ends = {.watch.node = crash.node, .first = death, .together = true};
    if (death.signal == SIGSEGV) {
        ends.crash = death;
        shared->unanswered += !srun_send(&outlet->srun, rank_failure_write(&crash), SRUN_WAIT_MS);
    }
    for (int remain = 1; remain >= 0; remain--) {
        ends.tasks_remain = remain;
        send_together(&outlet->srun, task_ends_write(&ends));
    }
}

static void hang(const struct outlet *outlet, int number)
{
    struct range ranks = {number * RANKS_PER_NODE, (number + 1) * RANKS_PER_NODE - 1};
    struct place place = {"0", .call = "MPI_Ssend",
                          .frames = {&(struct place_frame){"halo", "a.c:7"}, 1}};
    struct watch_report look = {.node = (char *)outlet->node};
    struct report_pace pace = {0};
    groups_add(&look.groups, &place, &(struct ranges){&ranks, 1}, NULL);
    for (int i = 0; i <= LOOKS; i++) {
        look.still = HANG_SECONDS * i / (double)LOOKS;
        if (!report_is_due(&pace, &look, nodes, HANG_SECONDS, (int64_t)(look.still * 1000)))
            continue;
        look.waits = i == LOOKS && text_equal(scenario, "hang") ? ring_waits(number, nodes) : NULL;
        json_object *message = watch_report_write(&look);
        free(look.waits);
        /* The last of them waits while srun judges, and its agent would go on without the reply. */
        pthread_barrier_wait(&shared->together);
        shared->unanswered += !srun_send(&outlet->srun, message, i == LOOKS ? 20000 : 1000);
    }
    groups_clear(&look.groups);
}

static void *be_node(void *argument)
{
    int number = *(int *)argument;
    AUTO_FREE char *name = text_format("n%d", number + 1);
    /* So that the nodes, which share one address, do not run out of ports. */
    AUTO_FREE char *address = text_format("127.0.0.%d", 1 + number % 250);
    struct outlet outlet = {
        {address, settings.port, settings.secret, nodes}, name, .report.policy = &policy};
    launch(&outlet, number, false);
    sleep_ms(START_UP_MS);
    launch(&outlet, number, true);
    if (text_equal(scenario, "death"))
        die(&outlet, number);
    if (text_starts(scenario, "hang"))
        hang(&outlet, number);
    return NULL;
}

static _Noreturn void be_nodes(int first, int count)
{
    static pthread_t threads[NODES_IN_A_PROCESS];
    static int numbers[NODES_IN_A_PROCESS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_SIZE);
    pthread_setattr_default_np(&small);
    descriptors_allow_all();
    setpriority(PRIO_PROCESS, 0, PRIO_MAX);
    for (int i = 0; i < count; i++) {
        numbers[i] = first + i;
        if (pthread_create(&threads[i], NULL, be_node, &numbers[i]))
            abort();
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    srun_await_posts();
    _exit(0);
}

static void note_end(int number)
{
    was_ended = true;
}

static void print_figures(const struct step_report *report)
{
    struct rusage used = {0};
    getrusage(RUSAGE_SELF, &used);
    printf("{\"reports\": %zu, \"unanswered\": %d, \"not_waited_for\": %d, \"was_ended\": %s, "
           "\"seconds\": %.2f, \"megabytes\": %.0f}\n",
           report->reporters.count + report->init_reporters.count, shared->unanswered, shared->late,
           was_ended ? "true" : "false",
           (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
               (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
           (double)used.ru_maxrss * 1024 / 1e6);
}

int main(int argc, char **argv)
{
    if (argc != 4 || !(nodes = text_to_count(argv[2], 0)))
        return 2;
    scenario = argv[1];
    policy.hang_seconds = text_starts(scenario, "hang") ? HANG_SECONDS : 0;
    policy.kill_on_hang = policy.hang_seconds;
    signal(SIGTERM, note_end);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_t between_processes;
    pthread_barrierattr_init(&between_processes);
    pthread_barrierattr_setpshared(&between_processes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&shared->together, &between_processes, (unsigned)nodes);

    static struct running_step step;
    running_step_init(&step, &policy, argv[3]);
    struct collector *collector = collector_listen(&settings, &step);
    AUTO_PIDS struct pids children = {0};
    for (int first = 0; first < nodes; first += NODES_IN_A_PROCESS)
        if ((*APPEND(&children) = fork()) == 0)
            be_nodes(first, smaller(nodes - first, NODES_IN_A_PROCESS));
    /* Real nodes have processors of their own, and leave srun its. */
    setpriority(PRIO_PROCESS, 0, PRIO_MIN);
    running_step_start(&step, 1, 0, nodes);
    collector_start(collector);
    EACH_IN (child, &children)
        while (waitpid(*child, NULL, 0) < 0)
            continue;
    collector_finish(collector);
    running_step_conclude(&step, NULL, true);
    print_figures(&step.outlet.report);
    return 0;
}
