/* The memory kinds that the user asked for go to each MPI by its own means, if it has any. */
#include "lib/checks/check.h"

#include "lib/policy/memory_kinds.h"

static bool reads_variable(const struct mpi *mpi)
{
    return mpi->family == FAMILY_OPEN_MPI && mpi->major >= 6;
}

/* Root has stored the key. Through PMI-2 proper, MPICH looks among Slurm's fixed attributes. */
static bool finds_key(const struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    if (!mpi->asks_for_keys)
        return false;
    if (here->facts->has_pmix_keys)
        return mpi->speaks_pmix;
    return here->facts->has_pmi_kinds && !linkage_find(&here->program->linkage, "libpmi2.") &&
           !text_equal(variable(here, "MPIR_CVAR_PMI_VERSION"), "2");
}

static const char *remedy_for(const struct situation *here)
{
    if (here->mpi->asks_for_keys && here->facts->rank.launcher == LAUNCHER_HYDRA)
        return "Give them to mpirun instead, with -memory-alloc-kinds";
    return "Have the program pass mpi_memory_alloc_kinds to MPI_Session_init, or use Open MPI 6, "
           "or "
           "MPICH 4.2 or later under --mpi=pmi2";
}

void check_memory_kinds_ignored(struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    const struct step_facts *facts = here->facts;
    /* Never the site's list: Open MPI takes one without a GPU's kind to rule out GPU buffers. */
    if (!facts->memory_kinds)
        return;
    if (!mpi || reads_variable(mpi)) {
        if (!variable(here, MEMORY_KINDS_VARIABLE))
            plan_set(here->plan, here->id, MEMORY_KINDS_VARIABLE, facts->memory_kinds);
        return;
    }
    if (finds_key(here) || !may_start_mpi(here))
        return;
    finding_remedy(warn(here,
                        "--mpi-diag-memory-kinds has no effect, as %s cannot be told of them %s",
                        mpi->title, mpi->asks_for_keys ? "in this launch" : "by a launcher"),
                   "%s", remedy_for(here));
}
