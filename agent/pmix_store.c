#include "agent/pmix_store.h"

#include "lib/util/deadline.h"
#include "lib/util/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* MPI_Init would wait for the other ranks anyway. Past the limit, they keep the hash store. */
enum { PATIENCE_MS = 300, ANSWER_LIMIT_MS = 1000, WAITERS_LIMIT = 256 };

static enum hash_store { UNDECIDED, KEPT, TAKEN_BACK } hash_store;
static struct waiter {
    int link;
    struct decision *decision;
} waiters[WAITERS_LIMIT];
static int count;
static int64_t due;

static bool takes_back(const struct decision *decision)
{
    bool is_unset = false;
    struct setting setting;
    for (size_t offset = 0; decision_next(decision, &offset, &setting);)
        if (text_equal(setting.name, PMIX_STORE_VARIABLE))
            is_unset = setting.kind == SETTING_UNSET;
    return is_unset;
}

static void answer(int link, struct decision *decision)
{
    if (hash_store == KEPT && takes_back(decision))
        decision_add(decision, (struct setting){SETTING_VARIABLE, PMIX_STORE_VARIABLE, "hash"});
    decision_send(link, decision, deadline_in(ANSWER_LIMIT_MS));
}

static void settle(enum hash_store outcome)
{
    hash_store = outcome;
    for (struct waiter *waiter = waiters; waiter < waiters + count; waiter++) {
        answer(waiter->link, waiter->decision);
        close(waiter->link);
        free(waiter->decision);
    }
    count = 0;
}

static bool hold(int asker, const struct decision *decision)
{
    int link = count < WAITERS_LIMIT ? fcntl(asker, F_DUPFD_CLOEXEC, 0) : -1;
    if (link < 0)
        return false;
    due = count ? due : deadline_in(PATIENCE_MS);
    waiters[count] = (struct waiter){link, allocate(sizeof *decision)};
    memcpy(waiters[count++].decision, decision,
           offsetof(struct decision, settings) + decision->size);
    return true;
}

void pmix_store_answer(int asker, struct decision *decision, int local_ranks)
{
    if (hash_store == UNDECIDED && !decision->header.refused && takes_back(decision)) {
        bool is_last = count + 1 >= local_ranks;
        if (!is_last && hold(asker, decision))
            return;
        settle(is_last ? TAKEN_BACK : KEPT);
    }
    answer(asker, decision);
}

int pmix_store_due_in(int otherwise)
{
    return count ? smaller(otherwise, (int)(due - now_ms())) : otherwise;
}

void pmix_store_tend(void)
{
    if (count && deadline_passed(due))
        settle(KEPT);
}
