/* The MPI and srun share no protocol, so the tasks abort, or each runs alone and exits with 0. */
#include "lib/checks/check.h"

static bool is_served(const struct mpi *mpi, const char *type)
{
    if (text_starts(type, "pmix"))
        return mpi->speaks_pmix;
    if (text_equal(type, "pmi2"))
        return mpi->speaks_pmi2 || mpi->needs_no_pmi;
    /* Nothing is known of other plugins, such as cray_shasta. */
    return mpi->needs_no_pmi || !text_equal(type, "none");
}

static char *fault_of(const struct mpi *mpi, const char *type, int tasks)
{
    const char *cause = "which needs PMI, and srun was told to offer none";
    if (!text_equal(type, "none"))
        cause = text_starts(type, "pmix") ? "which does not support PMIx"
                                          : "which does not support PMI-2";
    if (mpi->family == FAMILY_OPEN_MPI && mpi->major < 5)
        return text_format("%s; it would abort in MPI_Init", cause);
    return text_format("%s; it would abort, or run as %d separate copies", cause, tasks);
}

void check_pmi_mismatch(struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    const struct step_facts *facts = here->facts;
    const char *right = mpi_launch_type(mpi);
    if (facts->tasks < 2 || !right || is_served(mpi, facts->mpi_type))
        return;
    /* Many serial tools are linked to an MPI that only a library of theirs might start. */
    const struct elf_file *file = here->program->linkage.items->file;
    bool starts_mpi = elf_file_calls_mpi(file, "init") || elf_file_calls_mpi(file, "init_thread");
    if (!starts_mpi && !program_calls_mpi(here->program, "init") &&
        !program_calls_mpi(here->program, "init_thread"))
        return;
    AUTO_FREE char *fault = fault_of(mpi, facts->mpi_type, facts->tasks);
    struct finding *finding =
        finding_add(&here->plan->findings, here->id,
                    mpi->tested && starts_mpi && here->program->mpis.count == 1 ? SEVERITY_ERROR
                                                                                : SEVERITY_WARNING,
                    "%s uses %s%s, %s", here->program->line.name, mpi->title,
                    mpi->tested ? "" : " (untested)", fault);
    finding_evidence(finding, "%s, under --mpi=%s", mpi->file->path, facts->mpi_type);
    finding_remedy(finding, "Use: srun --mpi=%s", right);
}
