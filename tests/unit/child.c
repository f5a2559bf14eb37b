/* Child processes, in a host program that may reap them itself. */
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "tests/unit/unit.h"

#include <signal.h>

static int give_up(void *unused)
{
    return 1;
}

TEST(a_child_whose_status_was_lost_has_not_succeeded)
{
    AUTO_FREE char *output = NULL;
    signal(SIGCHLD, SIG_IGN);
    enum child_end end =
        child_run(&(struct child_work){.function = give_up}, deadline_in(10000), &output);
    signal(SIGCHLD, SIG_DFL);
    assert_int_equal(end, CHILD_FAILED);
}
