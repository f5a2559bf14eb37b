/* The MPI and its launcher share no protocol, so the ranks abort, or each runs alone and succeeds.
 */
#include "lib/checks/check.h"

static const char *launcher_name(const struct situation *here)
{
    enum launcher launcher = here->facts->rank.launcher;
    return launcher == LAUNCHER_OPEN_MPI ? "Open MPI's mpirun"
           : launcher == LAUNCHER_HYDRA  ? "MPICH's mpirun (Hydra)"
                                         : NULL;
}

/* Such ranks may yet meet, through the PMIx of the srun that started Hydra's proxies. */
static bool has_own_mpirun(const struct situation *here)
{
    return here->facts->rank.launcher == LAUNCHER_HYDRA && here->mpi->family == FAMILY_MPICH;
}

static char *cause_of(const struct situation *here)
{
    const char *type = here->facts->mpi_type;
    if (launcher_name(here))
        return text_format("but was started by %s", launcher_name(here));
    if (text_equal(type, "none"))
        return text_copy("which needs PMI, and srun was told to offer none");
    const char *choice = here->mpi->pmi_choice;
    return text_format("which does not support %s%s%s",
                       text_starts(type, "pmix") ? "PMIx" : "PMI-2", choice ? " with " : "",
                       choice ? choice : "");
}

/* Separate copies are sometimes meant, as in task farms and Python programs that merely import MPI.
 */
static bool is_certain(const struct situation *here)
{
    const struct program *program = here->program;
    const struct rank_facts *rank = &here->facts->rank;
    if (!here->mpi->tested || program->mpis.count > 1 || has_own_mpirun(here))
        return false;
    if (!rank->is_known)
        return elf_file_calls_mpi(program->linkage.items->file, "init") ||
               elf_file_calls_mpi(program->linkage.items->file, "init_thread");
    return !program->linkage.items[here->mpi->place].opened && rank->descends_from_step &&
           (rank->is_direct || launcher_name(here) || here->facts->asks_for_one_world);
}

static void check_protocol(struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    if (!mpi || forms_one_world(here) || !may_start_mpi(here))
        return;
    AUTO_FREE char *cause = cause_of(here);
    AUTO_FREE char *effect =
        mpi->family == FAMILY_OPEN_MPI && mpi->major < 5 && !launcher_name(here)
            ? text_copy("abort in MPI_Init")
            : text_format("abort, or run as %d separate copies", here->facts->tasks);
    struct finding *finding = finding_add(
        &here->plan->findings, here->id, is_certain(here) ? SEVERITY_ERROR : SEVERITY_WARNING,
        "%s uses %s%s, %s; it would %s", here->program->line.name, mpi->title,
        mpi->tested ? "" : " (untested)", cause, effect);
    finding_evidence(finding, launcher_name(here) ? "%s" : "%s, under --mpi=%s", mpi->file->path,
                     here->facts->mpi_type);
    if (has_own_mpirun(here))
        finding_remedy(finding, "Its own mpirun offers no PMIx. Use Open MPI's%s",
                       here->facts->without_slurm ? "" : ", or: srun --mpi=pmix");
    else if (here->facts->without_slurm)
        finding_remedy(finding, "Use the mpirun that came with that MPI");
    else
        finding_remedy(finding, "Use%s: srun --mpi=%s",
                       launcher_name(here) ? " the mpirun that came with that MPI, or" : "",
                       mpi_launch_type(mpi));
}

static void check_nesting(struct situation *here)
{
    const struct step_facts *facts = here->facts;
    bool is_mpirun =
        here->program->is_launcher && is_mpirun_name(path_base(here->program->line.name));
    if (facts->rank.is_known ? facts->rank.mpirun_in_each_task
                             : is_mpirun && !facts->is_batch && facts->tasks > 1)
        finding_remedy(warn(here, "srun starts mpirun in each of its tasks, so the program runs "
                                  "several times over, or hangs"),
                       "Use srun or mpirun, but not both");
}

/* Hydra has Intel MPI ignore its variables. */
static void check_choice(struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    if (mpi && mpi->pmi_choice && !mpi_launch_type(mpi) && !mpi->needs_no_pmi &&
        here->facts->rank.launcher != LAUNCHER_HYDRA && may_start_mpi(here))
        finding_remedy(warn(here, "%s leaves %s no start-up protocol; it would abort in MPI_Init",
                            mpi->pmi_choice, mpi->title),
                       "Unset I_MPI_PMI, and name Slurm's libpmi2.so or libpmix.so");
}

void check_pmi_mismatch(struct situation *here)
{
    check_choice(here);
    check_nesting(here);
    check_protocol(here);
}
