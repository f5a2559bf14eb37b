/* An OpenMP program is told to start more threads than it has CPUs. They then take turns. */
#include "lib/checks/check.h"

#include <stdlib.h>

/* Many libraries bring OpenMP in and never use it, so only the program's own use counts. */
static bool uses_openmp(const struct elf_file *file)
{
    return elf_file_imports(file, "GOMP_parallel") || elf_file_imports(file, "__kmpc_fork_call");
}

/* The variable then says nothing, and the threads are counted as they run. */
static bool chooses_threads(const struct elf_file *file)
{
    return elf_file_imports(file, "omp_set_num_threads") ||
           elf_file_imports(file, "omp_set_num_threads_");
}

void check_cpu_oversubscribed(struct situation *here)
{
    const struct rank_facts *rank = &here->facts->rank;
    const char *setting = variable(here, "OMP_NUM_THREADS");
    long threads = setting ? strtol(setting, NULL, 10) : 0;
    if (!rank->is_known || !rank->cpus || threads <= rank->cpus ||
        !uses_openmp(here->program->linkage.items->file) ||
        chooses_threads(here->program->linkage.items->file))
        return;
    finding_remedy(warn(here,
                        "OMP_NUM_THREADS=%ld, but a rank of %s may use only %d CPU%s, so its "
                        "threads take turns",
                        threads, here->program->line.name, rank->cpus, plural(rank->cpus)),
                   "%s", launcher_binding_remedy(rank->launcher, here->facts->without_slurm));
}
