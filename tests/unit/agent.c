/* The real agent, asked as a task would ask it, with no Slurm. */
#include "lib/messages/flat.h"
#include "lib/messages/to_agent.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LIMIT_MS = 20000 };

/* Its output goes to the returned pipe, which ends when the agent has nothing more to do. */
static int start_agent(int *output)
{
    int ends[2];
    int pipe_ends[2];
    assert_return_code(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    assert_return_code(pipe2(pipe_ends, O_CLOEXEC), 0);
    AUTO_CLOSE int own_errors = dup(STDERR_FILENO);
    dup2(pipe_ends[1], STDERR_FILENO);
    child_let_go(child_detach(BUILT_AGENT, ends[1]), false);
    dup2(own_errors, STDERR_FILENO);
    close(ends[1]);
    close(pipe_ends[1]);
    *output = pipe_ends[0];

    struct agent_orders orders = {.node = "n1",
                                  .owner = getpid(),
                                  .slurm_bin = "/nonexistent",
                                  .facts = {.nodes = 1,
                                            .tasks = 2,
                                            .local_tasks = 1,
                                            .mpi_type = "pmix",
                                            .has_pmix_keys = true,
                                            .sysfs = (char *)scratch_folder()}};
    AUTO_JSON json_object *json = agent_orders_write(&orders);
    const char *line = object_line(json);
    assert_true(flat_send(ends[0], line, strlen(line), deadline_in(LIMIT_MS)));
    return ends[0];
}

static struct decision *ask(int agent, char *program, char *variable)
{
    struct decision *decision = allocate(sizeof *decision);
    struct question question = {.words = (char *[]){program, NULL},
                                .environment = (char *[]){variable, NULL}};
    assert_true(question_send(agent, &question, deadline_in(LIMIT_MS)));
    assert_true(decision_receive(agent, decision, deadline_in(LIMIT_MS)));
    return decision;
}

static const char *value_in(const struct decision *decision, const char *name)
{
    struct setting setting;
    for (size_t offset = 0; decision_next(decision, &offset, &setting);)
        if (text_equal(setting.name, name))
            return setting.value;
    return NULL;
}

TEST(one_agent_answers_each_launch_anew_until_its_asker_has_gone)
{
    AUTO_CLOSE int output = -1;
    AUTO_CLOSE int agent = start_agent(&output);
    AUTO_FREE struct decision *first = ask(agent, "/bin/true", NULL);
    assert_false(first->header.refused);
    assert_true(first->header.needs_rank_keys);
    assert_string_equal(value_in(first, "PMIX_MCA_gds"), "hash");

    AUTO_FREE struct decision *second = ask(agent, "/bin/true", "PMIX_MCA_gds=ds21");
    assert_false(second->header.needs_rank_keys);
    assert_null(value_in(second, "PMIX_MCA_gds"));

    AUTO_FREE struct decision *third = ask(agent, "/no/such/program", NULL);
    assert_true(third->header.refused);

    shutdown(agent, SHUT_WR);
    AUTO_FREE char *printed = descriptor_read(output, SMALL_FILE_LIMIT);
    assert_contains(printed, "error [missing-library] n1: the program /no/such/program");
    assert_true(wait_ready(agent, POLLIN, deadline_in(LIMIT_MS)));
    assert_int_equal(read(agent, &(char){0}, 1), 0);
}

TEST(a_decision_that_is_cut_short_gives_only_its_whole_settings)
{
    AUTO_FREE struct decision *decision = allocate(sizeof *decision);
    assert_true(decision_add(decision, (struct setting){SETTING_VARIABLE, "A", ""}));
    assert_true(decision_add(decision, (struct setting){SETTING_VARIABLE, "B", "long"}));
    decision->size--;
    assert_string_equal(value_in(decision, "A"), "");
    assert_null(value_in(decision, "B"));
}
