/* The ranks have no Slingshot VNI, without which the adapter will not let them in. */
#include "lib/checks/check.h"

void check_cxi_no_vni(struct situation *here)
{
    const char *provider = variable(here, "FI_PROVIDER");
    /* Cray MPICH leaves the adapter alone on one node. */
    bool opens_adapter = here->facts->nodes > 1 || !text_equal(here->mpi->vendor, "Cray MPICH");
    if (!text_empty(variable(here, "SLINGSHOT_VNIS")) || !opens_adapter ||
        !node_has(here, "cxi/cxi*") || !mca_list_allows(provider, "cxi") ||
        !mpi_uses(here->mpi, here->environment, "ofi"))
        return;
    finding_remedy(
        warn(here, "the step has no Slingshot VNI (SLINGSHOT_VNIS is unset), so opening the "
                   "adapter will fail unless its default service is on"),
        "Use: srun --network=%s", here->facts->nodes > 1 ? "job_vni" : "single_node_vni");
}
