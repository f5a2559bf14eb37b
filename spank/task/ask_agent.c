#include "spank/task/ask_agent.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/paths.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Root reads the step's memory counters when the tasks end, and can no longer see this then. */
static void note_cgroups(struct shared_page *shared)
{
    AUTO_CLOSE int file = open("/proc/self/cgroup", O_RDONLY | O_CLOEXEC);
    if (read(file, shared->cgroups, sizeof shared->cgroups - 1) < 0)
        *shared->cgroups = '\0';
}

static struct question launch_question(spank_t spank, struct shared_page *shared)
{
    int64_t deadline = deadline_in(MOUNTS_LIMIT_MS);
    for (int task = 0; shared->mounts_hostid && task < shared->tasks; task++)
        semaphore_wait(&shared->mounted, larger(0, (int)(deadline - now_ms())));
    struct question question = {.header = {.kind = QUESTION_LAUNCH,
                                           .task = getpid(),
                                           .failed_mounts = shared->failed_mounts,
                                           .mount_error = shared->mount_error}};
    spank_get_item(spank, S_JOB_ARGV, &(int){0}, &question.words);
    spank_get_item(spank, S_JOB_ENV, &question.environment);
    return question;
}

static void have_keys_stored(struct shared_page *shared, int agent)
{
    sem_post(&shared->keys_wanted);
    if (!semaphore_wait(&shared->keys_stored, PMIX_LIMIT_MS))
        question_send(agent, &(struct question){.header.kind = NOTICE_KEYS_NOT_STORED},
                      deadline_in(PMIX_LIMIT_MS));
}

bool ask_agent(spank_t spank, struct shared_page *shared)
{
    int ends[2];
    note_cgroups(shared);
    if (!shared->agent_orders || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return false;
    AUTO_CLOSE int agent = ends[0];
    pid_t group = child_detach(AGENT, ends[1]);
    close(ends[1]);
    if (group < 0)
        return false;
    struct question question = launch_question(spank, shared);
    int64_t deadline = deadline_in(AGENT_LIMIT_MS);
    bool answered =
        flat_send(agent, shared->agent_orders, strlen(shared->agent_orders), deadline) &&
        question_send(agent, &question, deadline) &&
        decision_receive(agent, &shared->decision, deadline);
    /* A late answer would tell srun of changes that no task has. */
    child_let_go(group, !answered);
    if (answered && shared->decision.header.needs_rank_keys && !shared->decision.header.refused)
        have_keys_stored(shared, agent);
    return answered;
}
