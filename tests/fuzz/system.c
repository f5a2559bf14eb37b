/* What the kernel and Slurm's commands print. */
#include "lib/slurm/command.h"
#include "lib/slurm/job.h"
#include "lib/stacks/job_snapshots.h"
#include "lib/stacks/maps.h"
#include "lib/stacks/names.h"
#include "lib/util/files.h"
#include "lib/util/memory_cgroup.h"
#include "lib/util/process.h"
#include "tests/fuzz/fuzz.h"
#include "tests/stand_in.h"

STAND_IN(slurm_command_run);

/* In every target, each of Slurm's commands prints the input. */
char *fake_slurm_command_run(const char *bin_directory, const char *const *argv, int limit_ms)
{
    return text_copy(input_now()->text);
}

/* The input is every file of every process. */
TARGET(proc)
{
    input_stands_for_files("/proc/");
    process_read(1, &(struct process){0});
    process_lives_on(1);
    thread_bytes_moved(1, 1);
    free(process_variable(1, "SLURM_PROCID"));
    AUTO_MAPS struct maps maps = maps_read(1);
    EACH_IN (mapping, &maps)
        REQUIRE(strlen(mapping->path) <= input->size);
}

/* The input is a process's membership, and every file of its cgroup. */
TARGET(cgroup)
{
    AUTO_FREE char *folder = memory_cgroup_of("/absent", input->text);
    REQUIRE(!folder || !strstr(folder, "/../"));
    AUTO_FREE char *mock = mock_path("cgroup");
    input_stands_for_files("/cgroup/memory.");
    memory_cgroup_read(mock);
    int64_t headroom = memory_cgroup_headroom(mock, 1 << 30);
    REQUIRE(headroom >= 0 && headroom <= 1 << 30);
}

TARGET(symbols)
{
    AUTO_FREE char *name = name_for_people(input->text, "a.f90");
    REQUIRE(!strchr(name, '\033'));
    free(name_of_mpi_call(input->text));
}

/* The input is what scontrol, sacct, squeue and the srun of a snapshot print. */
TARGET(slurm)
{
    AUTO_FREE char *bin = mock_path("bin");
    AUTO_FREE char *output = mock_path("bin/output");
    REQUIRE(file_replace(output, input->text, 0600));
    CLEANUP(job_clear) struct job job = job_find(bin, "7");
    REQUIRE(job.id);
    CLEANUP(job_snapshots_clear)
    struct job_snapshots taken =
        job_snapshots_take(&(struct stacks_request){bin, "7", .limit_ms = 5000});
    REQUIRE(!taken.problem || !taken.nodes.count);
}
