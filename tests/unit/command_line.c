/* Which program a command line runs, behind its wrappers. */
#include "lib/program/command_line.h"
#include "tests/unit/fake_machine.h"
#include "tests/unit/unit.h"

TEST(wrappers_are_looked_through_only_where_their_options_are_known)
{
    static const char *const cases[][2] = {
        {"/app -n 1", "/app"},
        {"/usr/bin/env A=1 B=2 /app C=3", "/app"},
        {"/usr/bin/nice -n 5 /usr/bin/nice -19 -- /app", "/app"},
        {"/usr/bin/taskset -c 0-3 /app", "/app"},
        {"/usr/bin/numactl --membind=0 -l -C0 /app", "/app"},
        {"/opt/env A=1 /app", "/opt/env"},
        {"/tmp/slurm_bcast_7.0_n1", "the broadcast program"},
        {"/usr/bin/env -i /app", NULL},
        {"/usr/bin/numactl --new /app", NULL},
        {"/usr/bin/nice -n", NULL},
        {"/usr/bin/env unknown", NULL},
    };
    static const char *const files[] = {"app",          "opt/env",         "usr/bin/env",
                                        "usr/bin/nice", "usr/bin/numactl", "usr/bin/taskset"};
    EACH_CASE (file, files)
        scratch_file(*file, "");
    EACH_CASE (row, cases) {
        AUTO_STRINGS struct strings argv = strings_split((*row)[0], " ");
        AUTO_TEXT_MAP struct text_map environment = {0};
        text_map_set(&environment, "PATH", scratch_folder());
        fake_machine_use(&(struct fake_machine){.root = scratch_folder()});
        CLEANUP(command_line_clear)
        struct command_line line = command_line_resolve(&argv, &environment);
        fake_machine_use(NULL);
        assert_text(text_copy(line.doubt ? NULL : line.name), (*row)[1]);
    }
}
