/*
 * The agent: all that reads the user's files or processes for a step on this node.
 *
 * Its standard input is a socket, on which it gets its orders and the first task's question. Ranks
 * ask later, on a socket of its own. It ends once nobody can ask any more and there is nothing to
 * watch. Under `mpi-diag run` there is no task, and its standard input is the ranks' socket.
 */
#include "agent/batch.h"
#include "agent/cpu_watch.h"
#include "agent/finalize_watch.h"
#include "agent/pmix_store.h"
#include "agent/rank_failure.h"
#include "agent/rank_launch.h"
#include "agent/task_launch.h"
#include "agent/under_run.h"
#include "agent/watchdog.h"
#include "agent/watchdog_run.h"
#include "lib/hangs/last_look.h"
#include "lib/messages/agent_socket.h"
#include "lib/slurm/step_id.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/installation.h"
#include "lib/util/process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MESSAGE_LIMIT_MS = 5000,
    CALLER_LIMIT_MS = 1000,
    REPORT_FILE_LIMIT_MS = 2000,
    WATCHING_TICK_MS = 250,
    SCRIPT_END_MS = 750,
    IDLE_TICK_MS = 2000,
    UNDER_RUN_TICK_MS = 200,
};

static struct agent agent = {.listener = -1, .script_listener = -1};
static struct watchdog watchdog;
static struct cpu_watch cpu_watch;
static volatile sig_atomic_t terminated;

static bool take_orders(void)
{
    size_t size = 0;
    AUTO_FREE char *text = flat_receive(STDIN_FILENO, &size, deadline_in(MESSAGE_LIMIT_MS));
    AUTO_JSON json_object *json = object_parse(text);
    struct agent_orders *orders = &agent.orders;
    *orders = agent_orders_read(json);
    agent.outlet = (struct outlet){
        .srun = orders->srun,
        .node = orders->node,
        /* A step's file is srun's to write. */
        .report_file = orders->step == STEP_BATCH ? orders->report_file : NULL,
        .report_file_ms = REPORT_FILE_LIMIT_MS,
        .report = {.policy = &orders->policy, .job = orders->job, .step = orders->step}};
    return orders->node && orders->slurm_bin && orders->facts.sysfs && orders->facts.mpi_type;
}

/* False once the task has gone on. */
static bool answer_task(void)
{
    CLEANUP(question_clear) struct question question;
    if (!question_receive(STDIN_FILENO, &question, deadline_in(MESSAGE_LIMIT_MS)))
        return false;
    if (question.header.kind == NOTICE_KEYS_NOT_STORED) {
        task_launch_report_missing_keys(&agent);
        return true;
    }
    CLEANUP(launch_clear) struct launch launch = task_launch_decide(&agent, &question);
    if (!launch.decision->header.refused)
        watchdog_start(&watchdog, &agent, &launch, question.header.task);
    return decision_send(STDIN_FILENO, launch.decision, deadline_in(MESSAGE_LIMIT_MS));
}

static void note_finalize(pid_t pid, int *link)
{
    struct rank_record *rank = records_find(&agent.records, pid);
    if (!rank || rank->state != RANK_INITIALISED)
        return;
    rank->state = RANK_FINALISED;
    cpu_watch_rank_finishes(&cpu_watch, rank);
    finalize_watch_add(rank, *link);
    *link = -1;
}

static void answer_caller(void)
{
    struct ucred caller;
    CLEANUP(question_clear) struct question question = {0};
    AUTO_CLOSE int link = agent_socket_accept(agent.listener, &caller);
    if (link < 0 || !question_receive(link, &question, deadline_in(CALLER_LIMIT_MS)))
        return;
    under_run_note_caller(caller.pid);
    switch (question.header.kind) {
    case QUESTION_HOSTID:
        rank_launch_answer_hostid(&agent, link, caller.pid, &question);
        break;
    case QUESTION_MPI_INIT:
        rank_launch_answer(&agent, link, caller.pid, &question);
        cpu_watch_rank_starts(&cpu_watch);
        if (agent.run.socket)
            run_watch_start(&watchdog, &agent, caller.pid);
        break;
    case NOTICE_FINALIZE:
        note_finalize(caller.pid, &link);
        break;
    case NOTICE_ABORT:
    case NOTICE_CRASH:
    case NOTICE_EXIT:
    case NOTICE_FATAL_ERROR:
        rank_failure_report(&agent, caller.pid, &question);
        break;
    case NOTICE_STEP_STARTS:
        cpu_watch.saw_step = true;
        break;
    case NOTICE_TASKS_ENDED:
        close_descriptor(&agent.listener);
        break;
    default:
        break;
    }
}

static void hear_script_news(void)
{
    struct ucred caller;
    AUTO_CLOSE int link = agent_socket_accept(agent.script_listener, &caller);
    AUTO_FREE char *text =
        link < 0 ? NULL : flat_receive(link, &(size_t){0}, deadline_in(CALLER_LIMIT_MS));
    AUTO_JSON json_object *json = object_parse(text);
    READ_MESSAGE(script_news, news, json);
    if (news.has_asked)
        agent.orders.policy.quiet = false;
    if (news.step)
        script_take_step(&agent.script, &news);
    if (news.has_ended) {
        if (agent.listener >= 0)
            cpu_watch_conclude(&cpu_watch, &agent, news.cpu_ms);
        batch_conclude(&agent, &news.ends);
        close_descriptor(&agent.listener);
        close_descriptor(&agent.script_listener);
        watchdog.is_on = false;
    }
    flat_send(link, "", 0, deadline_in(CALLER_LIMIT_MS));
    if (news.failure.node)
        script_take_failure(&agent.script, &news.failure);
}

static void note_termination(int number)
{
    terminated = true;
}

/* Slurm's SIGTERM reaches the script too. One that outlasts it is killed with this agent. */
static void tend_termination(void)
{
    static int64_t give_up;
    if (terminated && !give_up)
        give_up = deadline_in(SCRIPT_END_MS);
    if (give_up && deadline_passed(give_up) && last_look_is_past_limit())
        batch_conclude(&agent, NULL);
}

/* srun waits until no process of the step holds the tasks' output open. */
static void let_go_of_output(void)
{
    AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
}

static int until_next_duty(void)
{
    int wait_ms =
        watchdog.is_on ? smaller(WATCHING_TICK_MS, watchdog_due_in(&watchdog)) : IDLE_TICK_MS;
    if (cpu_watch.next_look)
        wait_ms = smaller(wait_ms, (int)(cpu_watch.next_look - now_ms()));
    if (agent.run.socket)
        wait_ms = smaller(wait_ms, UNDER_RUN_TICK_MS);
    if (terminated)
        wait_ms = smaller(wait_ms, WATCHING_TICK_MS);
    return larger(pmix_store_due_in(finalize_watch_due_in(wait_ms)), 0);
}

static bool is_needed(void)
{
    return agent.run.socket ? under_run_is_needed(&agent)
                            : process_living_thread(agent.orders.owner) != 0;
}

/* `task` is the socket to the first task, or -1. */
static void serve(int task)
{
    cpu_watch.began = now_ms();
    while (task >= 0 || agent.listener >= 0 || agent.script_listener >= 0 || watchdog.is_on) {
        struct pollfd sockets[] = {
            {task, POLLIN, 0}, {agent.listener, POLLIN, 0}, {agent.script_listener, POLLIN, 0}};
        bool is_idle = poll(sockets, COUNT_OF(sockets), until_next_duty()) == 0;
        if (sockets[0].revents && !answer_task()) {
            task = -1;
            if (agent.srun_answers && !watchdog.for_mpirun)
                let_go_of_output();
        }
        if (sockets[1].revents)
            answer_caller();
        else if (sockets[2].revents)
            hear_script_news();
        if (is_idle && !is_needed()) {
            close_descriptor(&agent.listener);
            close_descriptor(&agent.script_listener);
        }
        tend_termination();
        pmix_store_tend();
        finalize_watch_tend(&agent);
        cpu_watch_tend(&cpu_watch, &agent);
        watchdog_tend(&watchdog);
    }
}

int main(int argc, char **argv)
{
    installation_locate(AGENT);
    if (argc > 1 ? !under_run_start(&agent, text_to_count(argv[1], 0)) : !take_orders()) {
        fputs("This program is for mpi-diag itself to run; try mpi-diag inspect\n", stderr);
        return 2;
    }
    if (!agent.run.socket)
        child_leave_parent();
    /* Signals that are meant for the program reach all of the step's processes. */
    static const int ignored[] = {SIGUSR1, SIGUSR2, SIGINT, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    if (agent.orders.step == STEP_BATCH)
        signal(SIGTERM, note_termination);
    if (agent.orders.slurm_conf)
        setenv("SLURM_CONF", agent.orders.slurm_conf, 1);
    serve(agent.run.socket ? -1 : STDIN_FILENO);
    let_go_of_output();
    srun_await_posts();
    watchdog_clear(&watchdog);
    return 0;
}
