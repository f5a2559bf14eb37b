#include "lib/checks/check.h"

#include "lib/util/files.h"

/* A hidden program gets only the checks whose precautions harm no program. */
enum scope { ANY_PROGRAM, KNOWN_MPI };

static const struct {
    const char *id;
    enum scope scope;
    void (*run)(struct situation *);
} checks[] = {
    {ID_MISSING_LIBRARY, ANY_PROGRAM, check_missing_library},
    {ID_ILLEGAL_INSTRUCTION, ANY_PROGRAM, check_illegal_instruction},
    {ID_MIXED_MPI, KNOWN_MPI, check_mixed_mpi},
    {ID_PMI_MISMATCH, KNOWN_MPI, check_pmi_mismatch},
    {ID_PMIX_INCOMPATIBLE, KNOWN_MPI, check_pmix_incompatible},
    {ID_PMI_KEY_HANG, ANY_PROGRAM, check_pmi_key_hang},
    {ID_BINARY_DIFFERS, ANY_PROGRAM, check_binary_differs},
    {ID_HFI_CONTEXTS, ANY_PROGRAM, check_hfi_route},
    {ID_RMA_WINDOW, ANY_PROGRAM, check_rma_window},
    {ID_MEMLOCK_LIMIT, ANY_PROGRAM, check_memlock_limit},
    {ID_OPEN_FILE_LIMIT, ANY_PROGRAM, check_open_file_limit},
    {ID_SHM_FULL, KNOWN_MPI, check_shm_full},
    {ID_CMA_DENIED, KNOWN_MPI, check_cma_denied},
    {ID_HOSTNAME_UNRESOLVED, KNOWN_MPI, check_hostname_unresolved},
    {ID_TCP_UNREACHABLE, KNOWN_MPI, check_tcp_unreachable},
    {ID_UCX_UNAVAILABLE, KNOWN_MPI, check_ucx_unavailable},
    {ID_OFI_PROVIDER, KNOWN_MPI, check_ofi_provider},
    {ID_CXI_NO_VNI, KNOWN_MPI, check_cxi_no_vni},
    {ID_MR_CACHE_FAULT, KNOWN_MPI, check_mr_cache_fault},
    {ID_GPU_AWARE_MISSING, KNOWN_MPI, check_gpu_aware_missing},
};

void checks_run(struct situation *here)
{
    const struct program *program = here->program;
    if (program->unseen && !here->facts->is_batch)
        finding_add(&here->plan->findings, ID_NOT_INSPECTED, SEVERITY_INFO,
                    "%s was not inspected, as %s", program->line.name, program->unseen);
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (policy_checks(here->plan->policy, checks[i].id) &&
            (here->mpi || checks[i].scope == ANY_PROGRAM))
            checks[i].run(here);
}

struct finding *warn(struct situation *here, const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *summary = text_vformat(format, arguments);
    va_end(arguments);
    return finding_add(&here->plan->findings, id, SEVERITY_WARNING, "%s", summary);
}

const char *variable(const struct situation *here, const char *name)
{
    return field_text(here->environment, name);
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
