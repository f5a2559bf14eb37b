#include "spank/shared_page.h"

#include "lib/util/deadline.h"

#include <limits.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

enum { DECISION_LIMIT = 1 << 20 };

/* The mapping is gone after exec, so no code of the user's ever sees it. */
struct handoff {
    atomic_bool led, daemon_failed, launches, refused;
    char cgroup[PATH_MAX];
    sem_t published;
    char decision[DECISION_LIMIT];
};

struct handoff *handoff_create(void)
{
    struct handoff *handoff =
        mmap(NULL, sizeof *handoff, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return handoff != MAP_FAILED && sem_init(&handoff->published, 1, 0) == 0 ? handoff : NULL;
}

bool handoff_lead(struct handoff *handoff)
{
    return !atomic_exchange(&handoff->led, true);
}

void handoff_publish(struct handoff *handoff, json_object *decision, int readers)
{
    handoff->refused = field_flag(decision, "refused");
    snprintf(handoff->decision, sizeof handoff->decision, "%s", object_line(decision));
    for (int i = 0; i < larger(readers, 1); i++)
        sem_post(&handoff->published);
}

json_object *handoff_await(struct handoff *handoff, int limit_ms)
{
    return semaphore_wait(&handoff->published, limit_ms) ? object_parse(handoff->decision) : NULL;
}

bool handoff_refused(const struct handoff *handoff)
{
    return handoff->refused;
}

void handoff_note_daemon_failed(struct handoff *handoff)
{
    handoff->daemon_failed = true;
}

bool handoff_daemon_failed(const struct handoff *handoff)
{
    return handoff->daemon_failed;
}

void handoff_note_launches(struct handoff *handoff)
{
    handoff->launches = true;
}

bool handoff_launches(const struct handoff *handoff)
{
    return handoff->launches;
}

void handoff_note_cgroup(struct handoff *handoff, const char *folder)
{
    snprintf(handoff->cgroup, sizeof handoff->cgroup, "%s", folder ? folder : "");
}

const char *handoff_cgroup(const struct handoff *handoff)
{
    return handoff->cgroup;
}
