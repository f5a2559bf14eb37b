/* Child processes, in a host program that may reap them itself. */
#include "lib/util/child.h"
#include "lib/slurm/command.h"
#include "lib/util/deadline.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/stat.h>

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

TEST(an_answer_of_slurm_is_not_lost_to_the_sigterm_that_ends_the_job)
{
    const char *scontrol = scratch_file("scontrol", "#!/bin/bash\nkill -TERM $$; echo answer\n");
    assert_int_equal(chmod(scontrol, S_IRWXU), 0);
    AUTO_FREE char *output = NULL;
    struct child_work plain = {.argv = (const char *[]){scontrol, NULL}};
    assert_int_equal(child_run(&plain, deadline_in(10000), &output), CHILD_FAILED);
    assert_text(slurm_command_run(scratch_folder(), (const char *[]){"scontrol", NULL}, 10000),
                "answer\n");
}
