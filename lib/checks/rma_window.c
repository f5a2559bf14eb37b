/* Open MPI 4 is left with no one-sided component that works between nodes. */
#include "lib/checks/check.h"

#include <string.h>

static bool can_use(const struct situation *here, const struct mpi *mpi, const char *framework,
                    const char *component)
{
    return open_mpi_can_use(mpi, here->environment, framework, component);
}

/* osc/rdma cannot use TCP before version 5. btl/ofi does not count where mpi-diag excludes it. */
static bool has_transport(const struct situation *here, const struct mpi *mpi)
{
    bool has_rdma_btl = can_use(here, mpi, "btl", "openib") || can_use(here, mpi, "btl", "uct") ||
                        (can_use(here, mpi, "btl", "ofi") && !here->hfi_use.btl_fix);
    return can_use(here, mpi, "osc", "pt2pt") || can_use(here, mpi, "osc", "ucx") ||
           can_use(here, mpi, "osc", "portals4") || can_use(here, mpi, "btl", "ugni") ||
           (can_use(here, mpi, "osc", "rdma") && has_rdma_btl && node_has_fabric(here));
}

static bool makes_windows(const struct program *program)
{
    return program_calls_mpi(program, "win_allocate") || program_calls_mpi(program, "win_create") ||
           program_calls_mpi(program, "win_create_dynamic");
}

/* Where the probe will ask again at MPI_Init, the program counts as hidden until then. */
static bool is_hidden(const struct situation *here)
{
    return !here->mpi || (here->facts->has_probe && !here->facts->rank.is_known);
}

static bool may_use_threads(const struct situation *here)
{
    enum { OPEN_MPI_THREAD_MULTIPLE = 3 };
    const struct rank_facts *rank = &here->facts->rank;
    if (rank->is_known)
        return rank->thread_level == OPEN_MPI_THREAD_MULTIPLE ||
               rank->thread_level == THREAD_LEVEL_UNKNOWN;
    return is_hidden(here) || program_calls_mpi(here->program, "init_thread");
}

/* pt2pt is the faster over TCP, but refuses MPI_THREAD_MULTIPLE. */
static const char *component_for(const struct situation *here, const struct mpi *mpi)
{
    bool has_pt2pt = open_mpi_has(mpi, "osc", "pt2pt");
    if (open_mpi_has(mpi, "osc", "ucx") && (may_use_threads(here) || !has_pt2pt))
        return "ucx";
    return has_pt2pt ? "pt2pt" : NULL;
}

/* A hidden program may bring another Open MPI, in which only the other component works. */
static char *list_for(const struct situation *here, const struct mpi *mpi, const char *list)
{
    AUTO_FREE char *fixed = mca_list_allowing(list, component_for(here, mpi));
    if (!is_hidden(here) || mca_list_is_choice(list))
        return text_copy(fixed);
    return mca_list_allowing(fixed, "pt2pt");
}

static void report_silent_fix(struct situation *here, const struct mpi *mpi,
                              const struct mca_setting *osc, const char *value)
{
    if (!text_equal(variable(here, "OMPI_MCA_osc"), value) || !open_mpi_has(mpi, "osc", "ucx") ||
        !mca_list_allows(value, "ucx"))
        return;
    struct finding *finding = finding_add(
        &here->plan->findings, here->id, SEVERITY_INFO,
        "%s, every one-sided transport that it may need is allowed; Open MPI may choose ucx, which "
        "%s excludes and which can be very slow",
        here->facts->has_probe ? "unless the program is seen at MPI_Init"
                               : "as the program cannot be seen",
        osc->place);
    finding_evidence(finding, "osc = %s", osc->value);
    finding_remedy(finding, "Unless the program needs MPI_THREAD_MULTIPLE, set OMPI_MCA_osc=^ucx");
}

static bool is_at_fault(const struct situation *here, const struct mpi *mpi)
{
    /* mpirun's daemons are on some of the job's nodes only. */
    int nodes = here->program->is_launcher ? here->facts->job_nodes : here->facts->nodes;
    return nodes > 1 && mpi && mpi->major < 5 && !has_transport(here, mpi) &&
           component_for(here, mpi);
}

/* The precaution that a hidden program was given must not be taken away for good. */
static bool may_load_more_code(const struct situation *here)
{
    const struct rank_facts *rank = &here->facts->rank;
    return rank->is_known &&
           (!rank->is_direct || here->program->linkage.items[here->mpi->place].opened);
}

/* An interpreter's module imports every call. */
static bool is_seen_to_make_windows(const struct situation *here)
{
    return here->mpi && makes_windows(here->program) &&
           !here->program->linkage.items[here->mpi->place].opened;
}

/* Looking for an Open MPI takes a third of a launch's time, so not for what can hide none. */
static bool may_lead_to_other_code(const struct program *program)
{
    static const char *const calls[] = {"dlopen",      "execl",        "execle", "execlp",
                                        "execv",       "execve",       "execvp", "execvpe",
                                        "posix_spawn", "posix_spawnp", "popen",  "system"};
    EACH_IN (library, &program->linkage)
        for (size_t i = 0;
             library->file && !text_starts(library->file->soname, "libc.") && i < COUNT_OF(calls);
             i++)
            if (elf_file_imports(library->file, calls[i]))
                return true;
    return !program->linkage.count;
}

void check_rma_window(struct situation *here)
{
    /* Without tasks, as for `inspect`, there is no reason to guess at a hidden program. */
    if ((here->facts->nodes < 2 && !here->program->is_launcher) ||
        (!here->mpi && !here->facts->local_tasks))
        return;
    if (!here->mpi && here->facts->has_probe && !may_lead_to_other_code(here->program))
        return;
    const struct mpi *mpi = program_open_mpi(here->program, here->environment);
    bool is_needed = is_seen_to_make_windows(here);
    if (!is_at_fault(here, mpi) || (here->mpi && !is_needed && !may_load_more_code(here)))
        return;
    AUTO_MCA struct mca_setting osc =
        mca_lookup(mpi->parameter_directory, here->environment, "osc");
    AUTO_FREE char *value = list_for(here, mpi, osc.value);
    /* A list of the only components allowed would break an Open MPI that lacks one of them. */
    if (osc.source == MCA_SITE && (!is_hidden(here) || !mca_list_is_choice(value)))
        plan_set(here->plan, here->id, "OMPI_MCA_osc", value);
    if (is_hidden(here) && osc.source == MCA_SITE)
        report_silent_fix(here, mpi, &osc, value);
    if ((is_hidden(here) || !is_needed) && (osc.source == MCA_SITE || here->mpi))
        return;

    AUTO_FREE char *cause =
        text_format("%s leaves Open MPI no one-sided transport between nodes", osc.place);
    AUTO_FREE char *setting = text_format("OMPI_MCA_osc=%s", value);
    struct finding *finding = osc.source == MCA_SITE
                                  ? plan_report_fix(here->plan, here->id, cause, setting)
                                  : finding_add(&here->plan->findings, here->id,
                                                here->mpi ? SEVERITY_WARNING : SEVERITY_INFO,
                                                "%s, so making a window will fail", cause);
    finding_evidence(finding, "osc = %s", osc.value);
    if (osc.source == MCA_OVERRIDE)
        finding_remedy(finding,
                       "No setting of yours can override that file; an administrator must "
                       "change the line to: osc = %s",
                       value);
    else if (osc.source == MCA_USER)
        finding_remedy(finding, "Drop that setting, or use %s", setting);
}
