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
    /* Behind a script, each node may be meant to run a program of its own. */
    bool may_differ = here->facts->heterogeneous ||
                      (here->facts->rank.is_known && (!here->mpi || !forms_one_world(here)));
    if (here->facts->nodes < 2 || may_differ || !program->linkage.count)
        return;
    struct text_map *builds = &here->traits->builds;
    put_build(builds, program->line.name, program->linkage.items->file);
    if (here->mpi)
        put_build(builds, "its MPI library", here->mpi->file);
}
