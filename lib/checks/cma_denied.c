/* The kernel will not let one rank read another's memory, which is how large messages are sent. */
#include "lib/checks/check.h"

#include "lib/util/files.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

/* At Yama's scope 1, the MPIs ask for an exception themselves. */
static const char *denier(void)
{
    char byte = 0;
    char copy = 0;
    AUTO_FREE char *scope = file_value("/proc/sys/kernel/yama/ptrace_scope");
    if (text_to_count(scope, 0) >= 2)
        return "kernel.yama.ptrace_scope";
    bool denied = process_vm_readv(getpid(), &(struct iovec){&copy, 1}, 1,
                                   &(struct iovec){&byte, 1}, 1, 0) < 0 &&
                  (errno == EPERM || errno == ENOSYS);
    return denied ? "a seccomp filter" : NULL;
}

#define MECHANISM "btl_vader_single_copy_mechanism"

/* Open MPI chooses XPMEM before the kernel's own way, if it was built for it. */
static bool prefers_xpmem(const struct situation *here)
{
    const char *problem = NULL;
    const char *folder = here->mpi->component_directory;
    AUTO_FREE char *path = folder ? text_format("%s/mca_btl_vader.so", folder) : NULL;
    struct elf_file *vader = path ? elf_file_open(path, &problem) : NULL;
    bool is_built_for_it = linkage_find(&here->program->linkage, "libxpmem") ||
                           (vader && strings_contain(&vader->needed, "libxpmem.so.0"));
    elf_file_close(vader);
    return is_built_for_it && node_has(here, "misc/xpmem");
}

/* Open MPI 5 copies twice by itself, and silently. */
static void fix_open_mpi(struct situation *here, const char *cause)
{
    AUTO_MCA struct mca_setting setting =
        mca_lookup(here->mpi->parameter_directory, here->environment, MECHANISM);
    if (here->mpi->major >= 5 ||
        (setting.value ? !text_equal(setting.value, "cma") : prefers_xpmem(here)))
        return;
    if (setting.source >= MCA_USER) {
        finding_remedy(warn(here, "%s", cause), "Drop the setting %s", setting.place);
        return;
    }
    plan_set(here->plan, here->id, "OMPI_MCA_" MECHANISM, "none");
    plan_report_fix(here->plan, here->id, cause, "OMPI_MCA_" MECHANISM "=none");
}

void check_cma_denied(struct situation *here)
{
    const char *who = here->facts->local_tasks > 1 ? denier() : NULL;
    if (!who)
        return;
    AUTO_FREE char *cause = text_format("%s keeps ranks from reading each other's memory", who);
    if (here->mpi->family == FAMILY_OPEN_MPI)
        fix_open_mpi(here, cause);
    else if (mpi_uses(here->mpi, here->environment, "ucx")
                 ? mca_list_allows(variable(here, "UCX_TLS"), "cma")
                 : !variable(here, "MPIR_CVAR_CH4_CMA_ENABLE") &&
                       !variable(here, "FI_SHM_DISABLE_CMA"))
        finding_remedy(warn(here, "%s", cause),
                       "If large messages fail, set UCX_TLS=^cma MPIR_CVAR_CH4_CMA_ENABLE=0 "
                       "FI_SHM_DISABLE_CMA=1");
}
