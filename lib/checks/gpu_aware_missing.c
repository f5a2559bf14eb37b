/* A setting asks the MPI to take GPU buffers, and the library that would do it is not there. */
#include "lib/checks/check.h"

#include "lib/util/files.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

static void check_cray_switch(struct situation *here)
{
    const struct linkage *linkage = &here->program->linkage;
    bool is_cray = text_equal(here->mpi->vendor, "Cray MPICH");
    bool has_gpu_library = linkage_find(linkage, "libcuda") || linkage_find(linkage, "libamdhip") ||
                           linkage_find(linkage, "libze_loader");
    if (here->mpi->family != FAMILY_MPICH || linkage_find(linkage, "libmpi_gtl_") ||
        !text_equal(variable(here, "MPICH_GPU_SUPPORT_ENABLED"), "1") ||
        (!is_cray && has_gpu_library))
        return;
    finding_remedy(warn(here,
                        "MPICH_GPU_SUPPORT_ENABLED=1, but %s is linked to no GPU transport library",
                        here->program->line.name),
                   is_cray ? "Load a craype-accel module and link again, or unset the variable"
                           : "Use an MPI that was built for GPUs, or unset the variable");
}

static void check_ucx_module(struct situation *here, const char *platform)
{
    const char *transports = variable(here, "UCX_TLS");
    const struct elf_file *ucx = linkage_find(&here->program->linkage, "libuct.");
    if (!ucx || !mca_list_is_choice(transports) || !strstr(transports, platform))
        return;
    AUTO_FREE char *real = realpath(ucx->path, NULL);
    AUTO_FREE char *module = text_format("ucx/libuct_%s.so*", platform);
    if (real && !files_exist(dirname(real), module))
        finding_remedy(warn(here, "UCX_TLS=%s asks for %s, which this UCX was built without",
                            transports, platform),
                       "Use a UCX that was built for GPUs, or pass MPI only host memory");
}

void check_gpu_aware_missing(struct situation *here)
{
    check_cray_switch(here);
    check_ucx_module(here, "cuda");
    check_ucx_module(here, "rocm");
}
