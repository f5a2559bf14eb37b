/* Which failure in a script is kept for its verdict. */
#include "lib/script/script.h"
#include "tests/unit/unit.h"

static bool keeps_a_fatal_error(struct script *script)
{
    script_take_failure(script, &(struct rank_failure){.node = "n2", .failed_call = "MPI_Wait"});
    bool is_kept = script->failure.node;
    rank_failure_clear(&script->failure);
    script->failure = (struct rank_failure){0};
    return is_kept;
}

TEST(a_rank_that_fails_as_its_hung_launch_is_killed_is_not_blamed)
{
    struct script script = {0};
    assert_true(keeps_a_fatal_error(&script));
    script_take_kill(&script);
    assert_false(keeps_a_fatal_error(&script));
    script_take_launch(&script, 0);
    assert_true(keeps_a_fatal_error(&script));
}
