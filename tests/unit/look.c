/* Looks at a real process. */
#include "lib/stacks/look.h"
#include "lib/util/deadline.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOKS = 20 };

static __attribute__((noinline)) void compute(volatile double *value)
{
    for (;;) {
#pragma GCC unroll 200
        for (int i = 0; i < 200; i++)
            *value = *value * 0.999 + 1;
    }
}

TEST(a_rank_that_computes_in_one_function_is_in_one_place_at_every_look)
{
    volatile double *value =
        mmap(NULL, sizeof *value, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(value != MAP_FAILED);
    struct rank rank = {.world = "", .pid = fork(), .has_mpi = true};
    assert_true(rank.pid >= 0);
    if (!rank.pid)
        compute(value);
    while (*value < 1)
        sleep_ms(1);
    AUTO_GROUPS struct stack_groups places = {0};
    for (int i = 0; i < LOOKS; i++) {
        sleep_ms(5);
        CLEANUP(snapshot_clear)
        struct snapshot snapshot = look_at_ranks(&(struct ranks){&rank, 1}, MAIN_THREADS);
        EACH_IN (group, &snapshot.groups)
            if (!group->place.trouble)
                groups_add(&places, &group->place, &group->ranks, NULL);
    }
    kill(rank.pid, SIGKILL);
    waitpid(rank.pid, NULL, 0);
    if (!places.count) {
        print_message("The kernel lets it be neither sampled nor paused\n");
        skip();
    }
    assert_int_equal(places.count, 1);
}
