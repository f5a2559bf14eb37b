#include "lib/program/mpi.h"

#include <stdlib.h>
#include <string.h>

/* Profiling tools define MPI_Init too, but only an MPI defines the name that they call. */
static bool is_mpi(const struct library *library)
{
    return library->file && strstr(path_base(library->file->path), "mpi") &&
           elf_file_exports(library->file, "PMPI_Init");
}

struct mpis mpis_identify(const struct linkage *linkage, const struct text_map *environment)
{
    struct mpis mpis = {0};
    EACH_IN (library, linkage) {
        if (!is_mpi(library))
            continue;
        struct mpi *mpi = APPEND(&mpis);
        *mpi = (struct mpi){.family = FAMILY_UNKNOWN,
                            .vendor = "an unknown MPI",
                            .place = (size_t)(library - linkage->items),
                            .file = library->file};
        if (!open_mpi_describe(mpi, linkage, environment))
            mpich_describe(mpi, linkage, environment);
        if (!mpi->version)
            mpi->version = text_copy("");
        mpi->title = text_format("%s%s%s", mpi->vendor, *mpi->version ? " " : "", mpi->version);
    }
    return mpis;
}

void mpis_clear(struct mpis *mpis)
{
    EACH_IN (mpi, mpis) {
        free(mpi->version);
        free(mpi->title);
        free(mpi->pmix_library);
        free(mpi->pmi_choice);
        free(mpi->device);
        free(mpi->parameter_directory);
        free(mpi->component_directory);
        strings_clear(&mpi->components);
    }
    free(mpis->items);
    *mpis = (struct mpis){0};
}

static bool open_mpi_uses(const struct mpi *mpi, const struct text_map *environment,
                          const char *transport)
{
    if (text_equal(transport, "ucx"))
        return open_mpi_can_use(mpi, environment, "pml", "ucx");
    return open_mpi_can_use(mpi, environment, "btl", transport) ||
           (open_mpi_can_use(mpi, environment, "pml", "cm") &&
            open_mpi_can_use(mpi, environment, "mtl", transport));
}

bool mpi_uses(const struct mpi *mpi, const struct text_map *environment, const char *transport)
{
    if (mpi->family == FAMILY_OPEN_MPI)
        return open_mpi_uses(mpi, environment, transport);
    if (mpi_is_intels(mpi) && text_equal(text_map_get(environment, "I_MPI_FABRICS"), "shm"))
        return false;
    /* Of several network modules, MPICH takes the one that is named, or else the first. */
    AUTO_STRINGS struct strings parts = strings_split(mpi->device, ":, ");
    const char *named = text_map_get(environment, "MPIR_CVAR_CH4_NETMOD");
    const char *module = parts.count > 1 ? parts.items[1] : NULL;
    if (strings_contain(&parts, named))
        module = named;
    return text_equal(text_equal(module, "psm") ? "psm2" : module, transport);
}

const char *mpi_launch_type(const struct mpi *mpi)
{
    /* PMI-2 needs no library of a matching version, and suits MPICH's family best. */
    if (mpi->speaks_pmix && !(mpi->family == FAMILY_MPICH && mpi->speaks_pmi2))
        return "pmix";
    return mpi->speaks_pmi2 ? "pmi2" : NULL;
}
