/* A setting demands UCX, or a device or transport of UCX's, that cannot be had here. */
#include "lib/checks/check.h"

#include <net/if.h>
#include <string.h>

static bool has_device(const struct situation *here, const char *device)
{
    AUTO_FREE char *pattern = text_format("infiniband/%.*s", (int)strcspn(device, ":"), device);
    return text_equal(device, "all") || if_nametoindex(device) || node_has(here, pattern);
}

static void check_devices(struct situation *here)
{
    const char *list = variable(here, "UCX_NET_DEVICES");
    AUTO_STRINGS struct strings devices = strings_split(list, ",");
    EACH_STRING (device, &devices)
        if (has_device(here, *device))
            return;
    if (mca_list_is_choice(list))
        finding_remedy(warn(here, "UCX_NET_DEVICES=%s names no device of this node", list),
                       "Unset it, or name one that `ucx_info -d` lists on the nodes");
}

static bool crosses_nodes(const struct situation *here, const char *transport)
{
    if (list_has("sm,shm,mm,self,posix,sysv,cma,knem,xpmem", transport) ||
        text_starts(transport, "cuda") || text_starts(transport, "rocm") ||
        text_starts(transport, "gdr"))
        return false;
    bool needs_adapter = list_has("ib,rc,ud,dc,srd", transport) || text_starts(transport, "rc_") ||
                         text_starts(transport, "ud_") || text_starts(transport, "dc_");
    return !needs_adapter || node_has(here, "infiniband/*");
}

static void check_transports(struct situation *here)
{
    const char *list = variable(here, "UCX_TLS");
    AUTO_STRINGS struct strings transports = strings_split(list, ",");
    EACH_STRING (transport, &transports)
        if (crosses_nodes(here, *transport))
            return;
    if (mca_list_is_choice(list))
        finding_remedy(
            warn(here, "UCX_TLS=%s leaves no transport that reaches other nodes from here", list),
            "Unset it, or add tcp");
}

/* Open MPI takes UCX only where it finds InfiniBand or a GPU, unless it is told otherwise. */
static void check_demand(struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    AUTO_MCA struct mca_setting pml =
        mca_lookup(mpi->parameter_directory, here->environment, "pml");
    AUTO_MCA struct mca_setting tls =
        mca_lookup(mpi->parameter_directory, here->environment, "pml_ucx_tls");
    if (!text_equal(pml.value, "ucx"))
        return;
    if (!open_mpi_has(mpi, "pml", "ucx"))
        finding_remedy(
            warn(here, "%s demands UCX, which %s was built without", pml.place, mpi->title),
            "Drop that setting");
    else if (!tls.value && !variable(here, "OMPI_MCA_opal_common_ucx_tls") &&
             !node_has(here, "infiniband/*") && !node_has(here, "kfd/*") &&
             !linkage_find(&here->program->linkage, "libcuda"))
        finding_remedy(warn(here,
                            "%s demands UCX, which Open MPI declines on a node without InfiniBand",
                            pml.place),
                       "Drop that setting, or add OMPI_MCA_pml_ucx_tls=any "
                       "OMPI_MCA_pml_ucx_devices=any");
}

void check_ucx_unavailable(struct situation *here)
{
    if (here->mpi->family == FAMILY_OPEN_MPI)
        check_demand(here);
    if (here->facts->nodes > 1 && mpi_uses(here->mpi, here->environment, "ucx")) {
        check_devices(here);
        check_transports(here);
    }
}
