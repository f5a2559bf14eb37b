#include "lib/verdict/cpu_use.h"
#include "tests/unit/launch_case.h"

TEST(threads_are_too_many_only_if_they_are_busy_and_clearly_exceed_their_cpus)
{
    static const struct {
        struct cpu_demand demand; /* ranks, busy threads, load, CPUs */
        enum launcher launcher;
        const char *summary, *remedy;
    } cases[] = {
        {{1, 4, 3.9, 1}, LAUNCHER_SRUN, "a rank has more busy threads than the 1 CPU ", "srun"},
        {{1, 4, 3.1, 2}, LAUNCHER_OPEN_MPI, "the 2 CPUs", "--bind-to none"},
        {{4, 16, 15, 4}, LAUNCHER_OTHER, "a node's 4 ranks have", "Set OMP_NUM_THREADS"},
        {.demand = {1, 4, 3.0, 2}},
        {.demand = {1, 2, 1.3, 1}}, /* a progress thread */
        {.demand = {1, 2, 9.0, 2}}, /* many threads that mostly sleep */
        {.demand = {8, 8, 8.0, 2}}, /* --overcommit */
        {.demand = {1, 0, 0.0, 0}}, /* too young to be measured */
    };
    EACH_CASE (row, cases) {
        AUTO_FINDINGS struct findings findings = {0};
        assert_int_equal(cpu_use_judge_demand(row->demand, row->launcher, &findings),
                         row->summary != NULL);
        assert_findings(&findings, row->summary ? "warning cpu-oversubscribed" : "");
        EACH_FINDING (finding, &findings) {
            assert_contains(finding->summary, row->summary);
            assert_contains(finding->remedy, row->remedy);
        }
    }
}

LAUNCH_CHECK_TEST("tasks-unused", tasks_are_unused_only_if_an_mpi_program_ran_alone_on_one_cpu)
{
    static const struct {
        struct batch_use use; /* tasks, program, ran in parallel, then the three times */
        bool warns;
    } cases[] = {
        {{4, "app", false, 100, 100, 99}, true},  {{4, "app", false, 129, 100, 99}, true},
        {{4, "app", false, 131, 100, 99}, false}, {{4, "app", true, 100, 100, 99}, false},
        {{1, "app", false, 100, 100, 99}, false}, {{4, NULL, false, 100, 100, 99}, false},
        {{4, "app", false, 5, 100, 390}, false},  {{4, "app", false, 100, 100, 10}, false},
    };
    EACH_CASE (row, cases) {
        AUTO_FINDINGS struct findings findings = {0};
        cpu_use_judge_batch(row->use, &findings);
        assert_findings(&findings, row->warns ? "warning tasks-unused" : "");
        EACH_FINDING (finding, &findings)
            assert_contains(finding->summary, "held 4 tasks, but ran app as a single process");
    }
}
