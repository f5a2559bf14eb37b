/* Which start-up protocols Intel MPI speaks, as release 2021.17 was seen to choose them. */
#include "lib/program/mpi.h"

#include <string.h>

bool mpi_is_intels(const struct mpi *mpi)
{
    return text_equal(mpi->vendor, INTEL_MPI);
}

static bool offers(const struct elf_file *library, const char *function, const char *protocol,
                   const char *chosen)
{
    return elf_file_exports(library, function) &&
           (!chosen || !*chosen || !strcasecmp(chosen, "auto") || !strcasecmp(chosen, protocol));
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
        mpi->speaks_pmix = offers(library, "PMIx_Init", "pmix", chosen);
        mpi->speaks_pmi2 = offers(library, "PMI2_Init", "pmi2", chosen);
        /* Slurm's libpmi talks to srun itself, whatever --mpi says. */
        mpi->needs_no_pmi = offers(library, "PMI_Init", "pmi1", chosen);
    }
    if (library && mpi->speaks_pmix)
        text_replace(&mpi->pmix_library, text_copy(library->path));
    elf_file_close(library);
}
