/*
 * The agent: all that reads the user's files or processes for a step on this node.
 *
 * Its standard input is a socket, on which it gets its orders and then any number of questions. It
 * ends once that is closed and there is nothing to watch.
 */
#include "agent/launch.h"
#include "agent/watchdog.h"
#include "lib/slurm/step_id.h"
#include "lib/util/deadline.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { MESSAGE_LIMIT_MS = 5000, REPORT_FILE_LIMIT_MS = 2000, TENDING_MS = 250 };

static bool take_orders(struct agent *agent)
{
    size_t size = 0;
    AUTO_FREE char *text = flat_receive(STDIN_FILENO, &size, deadline_in(MESSAGE_LIMIT_MS));
    AUTO_JSON json_object *json = object_parse(text);
    struct agent_orders *orders = &agent->orders;
    *orders = agent_orders_read(json);
    agent->outlet = (struct outlet){
        .srun = orders->srun,
        .node = orders->node,
        /* A step's file is srun's to write. */
        .report_file = orders->step == STEP_BATCH ? orders->report_file : NULL,
        .report_file_ms = REPORT_FILE_LIMIT_MS,
        .report = {.policy = &orders->policy, .job = orders->job, .step = orders->step}};
    return orders->node && orders->slurm_bin && orders->facts.sysfs && orders->facts.mpi_type;
}

/* False once the asker has gone. */
static bool answer_question(struct agent *agent, struct watchdog *watchdog)
{
    CLEANUP(question_clear) struct question question;
    if (!question_receive(STDIN_FILENO, &question, deadline_in(MESSAGE_LIMIT_MS)))
        return false;
    if (question.kind == QUESTION_KEYS_NOT_STORED) {
        launch_report_missing_keys(agent);
        return true;
    }
    CLEANUP(launch_clear) struct launch launch = launch_decide(agent, &question);
    if (!launch.decision->refused)
        watchdog_start(watchdog, agent, &launch, question.task);
    return decision_send(STDIN_FILENO, launch.decision, deadline_in(MESSAGE_LIMIT_MS));
}

/* srun waits until no process of the step holds the tasks' output open. */
static void let_go_of_output(void)
{
    AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
}

static void serve(struct agent *agent)
{
    CLEANUP(watchdog_clear) struct watchdog watchdog = {0};
    for (int asker = STDIN_FILENO; asker >= 0 || watchdog.is_on;) {
        int wait_ms = watchdog.is_on ? smaller(TENDING_MS, watchdog_due_in(&watchdog)) : TENDING_MS;
        if (wait_ready(asker, POLLIN, deadline_in(larger(wait_ms, 1))) &&
            !answer_question(agent, &watchdog)) {
            asker = -1;
            if (!watchdog.for_mpirun && agent->orders.step != STEP_BATCH)
                let_go_of_output();
        }
        watchdog_tend(&watchdog);
    }
}

int main(void)
{
    /* Signals that are meant for the program reach all of the step's processes. */
    static const int ignored[] = {SIGUSR1, SIGUSR2, SIGINT, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    static struct agent agent;
    if (!take_orders(&agent)) {
        fputs("This program is for mpi-diag's plugin to run; try mpi-diag inspect\n", stderr);
        return 2;
    }
    if (agent.orders.slurm_conf)
        setenv("SLURM_CONF", agent.orders.slurm_conf, 1);
    serve(&agent);
    return 0;
}
