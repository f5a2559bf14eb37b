/* Which start-up protocols Intel MPI speaks, as release 2021.17 was seen to choose them. */
#include "lib/program/mpi.h"

#include <string.h>

bool mpi_is_intels(const struct mpi *mpi)
{
    return text_equal(mpi->vendor, INTEL_MPI);
}

static bool allows(const char *chosen, const char *protocol)
{
    return !chosen || !*chosen || !strcasecmp(chosen, "auto") || !strcasecmp(chosen, protocol);
}

/* PMIx has a libpmi and a libpmi2 of its own, which contain it or are linked to it. */
static bool is_built_on_pmix(const struct elf_file *library)
{
    EACH_STRING (name, &library->needed)
        if (text_starts(*name, "libpmix."))
            return true;
    return elf_file_exports(library, "PMIx_Init");
}

/* I_MPI_PMI counts only with a library. One that cannot be opened leaves Intel's own client. */
void intel_mpi_find_pmi(struct mpi *mpi, const struct text_map *environment)
{
    const char *name = text_map_get(environment, "I_MPI_PMI_LIBRARY");
    const char *chosen = text_map_get(environment, "I_MPI_PMI");
    struct elf_file *library = NULL;
    if (text_empty(name)) {
        if (elf_file_constant(mpi->file, "libpmix.so", NULL))
            library = linkage_search("libpmix.so", mpi->file, environment);
        mpi->speaks_pmix = library != NULL;
    } else {
        library = linkage_search(name, mpi->file, environment);
        mpi->pmi_choice = text_format("I_MPI_PMI_LIBRARY=%s%s%s", name, chosen ? " I_MPI_PMI=" : "",
                                      chosen ? chosen : "");
    }
    if (library && !text_empty(name)) {
        mpi->speaks_pmi2 = elf_file_exports(library, "PMI2_Init") && allows(chosen, "pmi2");
        /* Slurm's libpmi talks to srun itself, whatever --mpi says. */
        mpi->needs_no_pmi = elf_file_exports(library, "PMI_Init") && allows(chosen, "pmi1");
        mpi->speaks_pmix = is_built_on_pmix(library) &&
                           (allows(chosen, "pmix") || mpi->speaks_pmi2 || mpi->needs_no_pmi);
    }
    if (library && mpi->speaks_pmix && elf_file_exports(library, "PMIx_Init"))
        text_replace(&mpi->pmix_library, text_copy(library->path));
    elf_file_close(library);
}
