#include "lib/checks/check.h"

#include "lib/util/files.h"

struct finding *warn(struct situation *here, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *summary = text_vformat(format, arguments);
    va_end(arguments);
    return finding_add(&here->plan->findings, here->id, SEVERITY_WARNING, "%s", summary);
}

const char *variable(const struct situation *here, const char *name)
{
    return text_map_get(here->environment, name);
}

bool forms_one_world(const struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    const char *type = here->facts->mpi_type;
    enum launcher launcher = here->facts->rank.launcher;
    if (here->facts->tasks < 2 || !mpi_launch_type(mpi))
        return true;
    /* Hydra serves no PMIx library, which is all that Ubuntu 24.04's MPICH has. */
    if (launcher == LAUNCHER_HYDRA)
        return mpi->family != FAMILY_OPEN_MPI && (mpi->speaks_pmi2 || !mpi->tested);
    if (launcher == LAUNCHER_OPEN_MPI)
        return mpi->family == FAMILY_OPEN_MPI || mpi->speaks_pmix;
    if (text_starts(type, "pmix"))
        return mpi->speaks_pmix;
    if (text_equal(type, "pmi2"))
        return mpi->speaks_pmi2 || mpi->needs_no_pmi;
    /* Nothing is known of other launchers and plugins, such as cray_shasta. */
    return mpi->needs_no_pmi || !text_equal(type, "none");
}

/* Many serial tools are linked to an MPI that only a library of theirs might start. */
bool may_start_mpi(const struct situation *here)
{
    return here->facts->rank.is_known ||
           (!here->facts->has_probe && (program_calls_mpi(here->program, "init") ||
                                        program_calls_mpi(here->program, "init_thread")));
}

bool node_has(const struct situation *here, const char *pattern)
{
    AUTO_FREE char *classes = text_format("%s/class", here->facts->sysfs);
    return files_exist(classes, pattern);
}

bool node_has_fabric(const struct situation *here)
{
    return !here->facts->ports_down &&
           (node_has(here, "infiniband/*") || node_has(here, "cxi/cxi*"));
}

/* Many Ethernet cards show as RoCE devices, which an Open MPI without UCX or libfabric ignores. */
bool may_use_fabric(const struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    return node_has_fabric(here) &&
           (!mpi || mpi->family != FAMILY_OPEN_MPI || mpi_uses(mpi, here->environment, "ucx") ||
            mpi_uses(mpi, here->environment, "ofi") || node_has(here, "infiniband/hfi*") ||
            node_has(here, "infiniband/qib*") ||
            open_mpi_can_use(mpi, here->environment, "btl", "openib"));
}
