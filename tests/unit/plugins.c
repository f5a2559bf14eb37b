#include "lib/slurm/plugins.h"
#include "tests/unit/unit.h"

TEST(a_plugin_may_wrap_any_task_by_its_name_or_its_calls_unless_it_is_pyxis)
{
    static const struct {
        const char *file;
        bool makes_call, may_wrap, is_pyxis;
    } cases[] = {
        {"spank_pyxis.so", true, false, true},
        {"spank_pyxis.so", false, false, true},
        {"shifter_slurm.so", false, true, false},
        {"libslurm-uenv-mount.so", false, true, false},
        {"singularity-exec.so", false, true, false},
        {"site.so", true, true, false},
        {"site.so", false, false, false},
    };
    EACH_CASE (row, cases) {
        assert_int_equal(plugin_may_wrap_tasks(row->file, row->makes_call), row->may_wrap);
        assert_int_equal(plugin_is_pyxis(row->file), row->is_pyxis);
    }
}

TEST(only_a_variable_that_names_a_container_asks_for_one)
{
    static const struct {
        const char *entry;
        bool asks;
    } cases[] = {
        {"SLURM_CONTAINER=/bundle", true},
        {"SLURM_CONTAINER_ID=a", true},
        {"PYXIS_CONTAINER_IMAGE=debian", true},
        {"PYXIS_CONTAINER_NAME=a", true},
        {"_SLURM_SPANK_OPTION_pyxis_container_image=debian", true},
        {"SLURM_SPANK__SLURM_SPANK_OPTION_pyxis_container_name=a", true},
        {"SLURM_CONTAINER=", false},
        {"PYXIS_CONTAINER_MOUNTS=/a", false},
        {"_SLURM_SPANK_OPTION_pyxis_container_mounts=/a", false},
        {"NOTE=SLURM_CONTAINER=/bundle", false},
    };
    EACH_CASE (row, cases)
        if (variable_asks_for_container(row->entry) != row->asks)
            fail_msg("%s", row->entry);
}
