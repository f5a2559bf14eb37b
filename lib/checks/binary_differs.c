/* Names this node's builds of the program and its MPI, for srun to compare with the others'. */
#include "lib/checks/check.h"

static void put_build(struct text_map *builds, const char *name, const struct elf_file *file)
{
    AUTO_FREE char *identity = elf_file_identity(file);
    text_map_set(builds, name, identity);
}

void check_binary_differs(struct situation *here)
{
    const struct program *program = here->program;
    if (here->facts->nodes < 2 || here->facts->heterogeneous || !program->linkage.count)
        return;
    struct text_map *builds = &here->traits->builds;
    put_build(builds, program->line.name, program->linkage.items->file);
    if (here->mpi)
        put_build(builds, "its MPI library", here->mpi->file);
}
