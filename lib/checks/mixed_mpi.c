/* Two MPIs in one process. They crash only if both are called, which cannot be seen from outside.
 */
#include "lib/checks/check.h"

static const char *brought_by(const struct program *program, const struct mpi *mpi)
{
    const struct library *library = &program->linkage.items[mpi->place];
    /* The Fortran and C++ bindings belong to the MPI. */
    while (library->needed_by && is_part_of_mpi(program->linkage.items[library->needed_by].file))
        library = &program->linkage.items[library->needed_by];
    if (library->preloaded)
        return "LD_PRELOAD";
    return library->needed_by ? path_base(program->linkage.items[library->needed_by].name)
                              : program->line.name;
}

void check_mixed_mpi(struct situation *here)
{
    const struct mpi *first = here->mpi;
    const struct mpi *second = NULL;
    EACH_IN (mpi, &here->program->mpis)
        if (mpi != first && mpi->family != FAMILY_UNKNOWN &&
            (!second || mpi->family != first->family))
            second = mpi;
    if (!second || first->family == FAMILY_UNKNOWN)
        return;
    struct finding *finding = warn(
        here, "%s loads two MPIs: %s for %s, and %s for %s", here->program->line.name, first->title,
        brought_by(here->program, first), second->title, brought_by(here->program, second));
    finding_evidence(finding, "%s", first->file->path);
    finding_evidence(finding, "%s", second->file->path);
    finding_remedy(finding, "Build the program and its libraries with one MPI");
}
