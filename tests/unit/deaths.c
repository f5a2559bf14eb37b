#include "lib/verdict/deaths.h"
#include "lib/util/memory_cgroup.h"
#include "tests/unit/unit.h"

#define CRASH(more) "'first':{'rank':5,'signal':11},'crash':{'rank':5,'signal':11" more "}"
#define SIGNAL(number) "'first':{'rank':0,'signal':" #number "}"

TEST(the_first_cause_is_named_and_never_a_consequence)
{
    static const char *const cases[][3] = {
        {CRASH(""), SIGNAL(9), "rank 5 was the first to die, of SIGSEGV"},
        {SIGNAL(9), CRASH(""), "rank 5 was the first to die, of SIGSEGV"},
        {SIGNAL(15), CRASH(",'dumped_core':true"), "rank 5 was the first to die, of SIGSEGV"},
        {SIGNAL(15), CRASH(""), NULL},
        {SIGNAL(9), SIGNAL(9), NULL},
        {SIGNAL(9) ",'outlived':true", SIGNAL(9), "rank 0 was the first to die, of SIGKILL"},
        {SIGNAL(9), "'first':{'status':1}", NULL},
        {SIGNAL(9), SIGNAL(15), NULL},
        {SIGNAL(13), "'first':{'status':1}", NULL},
        {SIGNAL(9) ",'together':true", "'first':{'status':1}", NULL},
        {SIGNAL(13), SIGNAL(9), "rank 0 was the first to die, of SIGPIPE"},
        {SIGNAL(13), CRASH(""), "rank 5 was the first to die, of SIGSEGV"},
        {SIGNAL(15), SIGNAL(10), NULL},
        {"'first':{'status':1}", "'first':{'signal':6},'crash':{'signal':6}", NULL},
        {CRASH(""), SIGNAL(9) ",'memory':{'limit':1048576}",
         "rank 0 was killed for lack of memory"},
        {SIGNAL(9) ",'memory':{'kills_all':true}", SIGNAL(15),
         "a process was killed for lack of memory"},
    };
    EACH_CASE (row, cases) {
        CLEANUP(deaths_clear) struct deaths deaths = {0};
        AUTO_FINDINGS struct findings findings = {0};
        for (int node = 0; node < 2; node++) {
            AUTO_JSON json_object *account = json_of("{'node':'n%d',%s}", node, (*row)[node]);
            READ_MESSAGE(task_ends, ends, account);
            deaths_note(&deaths, &ends);
        }
        deaths_judge(&deaths, &findings);
        assert_int_equal(findings.count, (*row)[2] != NULL);
        if ((*row)[2])
            assert_contains(findings.items->summary, (*row)[2]);
    }
}

TEST(the_steps_memory_cgroup_is_found_under_v1_and_v2)
{
    assert_text(memory_cgroup_of("/c", "5:cpuset:/s/step_0\n4:memory:/s/job_1/step_0/task_2\n0::/"),
                "/c/memory/s/job_1/step_0");
    assert_text(memory_cgroup_of("/c", "0::/s.scope/sEKNKTV3WPV500/step_batch/user/task_0"),
                "/c/s.scope/sEKNKTV3WPV500/step_batch/user");
    assert_text(memory_cgroup_of("/c", "0::/system.slice/slurmd.service"), NULL);
}

TEST(the_tightest_limit_above_the_step_is_its_limit)
{
    scratch_file("job/memory.max", "1000\n");
    scratch_file("job/step/memory.max", "max\n");
    scratch_file("job/step/memory.peak", "990\n");
    scratch_file("job/step/memory.events", "oom 3\noom_kill 2\noom_group_kill 0\n");
    AUTO_FREE char *folder = text_format("%s/job/step", scratch_folder());
    struct memory_record record = memory_cgroup_read(folder);
    assert_int_equal(record.kills, 2);
    assert_int_equal(record.limit, 1000);
    assert_int_equal(record.peak, 990);
}

TEST(headroom_is_the_least_that_any_level_has_left_and_counts_cached_files_as_free)
{
    scratch_file("job/memory.max", "1000\n");
    scratch_file("job/memory.current", "990\n");
    scratch_file("job/memory.stat", "anon 900\ninactive_file 50\nactive_file 20\n");
    scratch_file("job/step/memory.limit_in_bytes", "5000\n");
    scratch_file("job/step/memory.usage_in_bytes", "10\n");
    AUTO_FREE char *folder = text_format("%s/job/step", scratch_folder());
    assert_int_equal(memory_cgroup_headroom(folder, 9999), 80);
    assert_int_equal(memory_cgroup_headroom(folder, 30), 30);
}
