/* What people type: the configuration, option words, memory kinds and MCA files. */
#include "lib/delivery/report_file.h"
#include "lib/policy/config.h"
#include "lib/policy/memory_kinds.h"
#include "lib/policy/policy.h"
#include "lib/program/mca.h"
#include "lib/report/ids.h"
#include "lib/slurm/time_limit.h"
#include "prolog/job_cpus.h"
#include "tests/unit/unit.h"

#include <unistd.h>

TEST(a_configuration_reads_the_same_however_it_was_saved)
{
    static const char *const spellings[] = {
        "[health]\ndrain = yes\nports = mlx5_0:1,mlx5_1\n",
        "[health]\r\ndrain = yes\r\nports = mlx5_0:1,mlx5_1\r\n",
        "[health]\rdrain = yes\rports = mlx5_0:1,mlx5_1\r",
        "\xef\xbb\xbf[health]\ndrain = yes\nports = mlx5_0:1,mlx5_1",
        "\xef\xbb\xbf# site\n[ Health ]\n  DRAIN=True # ok\n\tPorts: \"mlx5_0:1,mlx5_1\" ; both\n",
        "[health]\ndrain\u00a0=\u00a0yes\nports = mlx5_0:1,mlx5_1\u00a0\n",
        "[health]\ndrain = on\nports = mlx5_0:1\nports = mlx5_1\n",
    };
    EACH_CASE (text, spellings) {
        CLEANUP(config_clear) struct config config;
        assert_text(config_load(&config, scratch_file("c", *text)), NULL);
        assert_true(config.drain);
        assert_string_equal(config.ports, "mlx5_0:1,mlx5_1");
    }
}

TEST(a_faulty_configuration_is_named_by_line_and_gives_the_defaults)
{
    static const char *const cases[][2] = {
        {"[health]\ndrain = yes\ndrian = yes\n", "c:3: unknown key 'drian'"},
        {"drain = yes\n", "c:1: 'drain' stands before any [section]"},
        {"[health]\ndrain = yes\n\ninterval = 0\n",
         "c:4: interval: expected a whole number from 1"},
        {"[health]\ndrain yes\nx = 1\n", "c:2: expected [section] or key = value"},
        {"[launch]\nremedies = hostid\n", "c:2: remedies: 'hostid' is no launch check"},
        {"\xff\xfe[", "UTF-16"},
    };
    EACH_CASE (row, cases) {
        CLEANUP(config_clear) struct config config;
        AUTO_FREE char *problem = config_load(&config, scratch_file("c", (*row)[0]));
        assert_contains(problem, (*row)[1]);
        assert_false(config.drain);
    }
}

TEST(a_nul_does_not_silently_end_a_configuration)
{
    const char *path = scratch_file("c", "[health]\n");
    assert_int_equal(truncate(path, 20), 0);
    CLEANUP(config_clear) struct config config;
    AUTO_FREE char *problem = config_load(&config, path);
    assert_contains(problem, "byte 10 is a NUL");
}

TEST(words_decide_what_is_mended_and_what_refuses)
{
    static const struct {
        const char *words;
        bool fixes, refuses_error, refuses_warning;
    } cases[] = {{"", true, true, false},
                 {"strict", true, true, true},
                 {"check", false, false, false},
                 {"check,strict", false, false, false},
                 {"off", false, false, false},
                 {"strict,no-shm-full", false, false, false},
                 {"no-mixed-mpi", true, true, false}};
    EACH_CASE (row, cases) {
        CLEANUP(policy_clear) struct policy policy = {0};
        AUTO_FINDINGS struct findings findings = {0};
        assert_null(policy_parse(&policy, row->words));
        assert_int_equal(policy_fixes(&policy, "shm-full"), row->fixes);
        finding_add(&findings, ID_DAEMON_UNAVAILABLE, SEVERITY_WARNING, "never refuses");
        finding_add(&findings, "shm-full", SEVERITY_WARNING, "x");
        assert_int_equal(policy_refuses(&policy, &findings), row->refuses_warning);
        findings.items[1].severity = SEVERITY_ERROR;
        assert_int_equal(policy_refuses(&policy, &findings), row->refuses_error);
    }
}

TEST(malformed_words_are_rejected)
{
    static const char *const cases[] = {"strcit",  "hang", "hang=0",  "hang=5m",
                                        "hang=-1", "no-",  "no-hang", "kill-on-hang"};
    EACH_CASE (words, cases) {
        CLEANUP(policy_clear) struct policy policy = {0};
        AUTO_FREE char *problem = policy_parse(&policy, *words);
        assert_non_null(problem);
    }
}

TEST(memory_kinds_follow_the_standard)
{
    static const char *const wrong[] = {"",           "mpi,", "gpu", "cuda:shared", "mpi, system",
                                        "system:host"};
    assert_null(memory_kinds_problem("system,mpi:alloc_mem,cuda:host:device,level_zero:shared"));
    EACH_CASE (list, wrong) {
        AUTO_FREE char *problem = memory_kinds_problem(*list);
        assert_contains(problem, "Valid kinds");
    }
}

TEST(mca_lists_change_as_little_as_possible)
{
    assert_text(mca_list_excluding(NULL, "ofi"), "^ofi");
    assert_text(mca_list_excluding("^uct,ofi", "ofi"), "^uct,ofi");
    assert_text(mca_list_excluding("self,ofi", "ofi"), "self,ofi");
    assert_text(mca_list_allowing("^ucx,pt2pt", "pt2pt"), "^ucx");
    assert_text(mca_list_allowing("rdma", "ucx"), "rdma,ucx");
}

TEST(mca_settings_come_from_the_strongest_source)
{
    AUTO_TEXT_MAP struct text_map plain = settings_of("");
    AUTO_TEXT_MAP struct text_map exported = settings_of("OMPI_MCA_osc=sm");
    scratch_file("openmpi-mca-params.conf", "# osc = a\r\nosc = b\r\n osc=^ucx # why\r\n");
    AUTO_MCA struct mca_setting site = mca_lookup(scratch_folder(), &plain, "osc");
    assert_string_equal(site.value, "^ucx");
    assert_true(text_ends(site.place, ".conf:3"));
    AUTO_MCA struct mca_setting user = mca_lookup(scratch_folder(), &exported, "osc");
    assert_string_equal(user.value, "sm");
    scratch_file("openmpi-mca-params-override.conf", "osc = rdma\n");
    AUTO_MCA struct mca_setting forced = mca_lookup(scratch_folder(), &exported, "osc");
    assert_string_equal(forced.value, "rdma");
}

TEST(slurms_notations_are_read)
{
    assert_int_equal(job_cpus_on_node("a[1-3],b", "16(x2),4,8", "a3"), 4);
    assert_int_equal(job_cpus_on_node("a[1-3],b", "16(x2),4,8", "c"), 0);
    assert_int_equal(time_limit_parse("1-02:03:04"), 93784);
    assert_int_equal(time_limit_parse("UNLIMITED"), 0);
    assert_text(report_file_name("%4j.%s-%%", "12", "batch"), "0012.batch-%");
    assert_text(report_file_name("r%", "12", "0"), NULL);
}
