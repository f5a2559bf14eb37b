/* The ranks have no Slingshot VNI, without which the adapter will not let them in. */
#include "lib/checks/check.h"

#include "lib/program/libfabric.h"

#include <string.h>

/* Slurm's Slingshot plugin gives one to every step on several nodes, unless it is told not to. */
static const char *remedy_for(const struct situation *here)
{
    const char *network = variable(here, "SLURM_NETWORK");
    if (network && strstr(network, "no_vni"))
        return "Take no_vni out of --network or SLURM_NETWORK";
    if (here->facts->nodes < 2)
        return "Use: srun --network=single_node_vni";
    if (here->facts->rank.launcher != LAUNCHER_SRUN)
        return "Start the ranks with srun, or set PRTE_MCA_ras_base_launch_orted_on_hn=1 for Open "
               "MPI 5's mpirun";
    return "Take no_vni out of the job's --network. If it is not there, an administrator must set "
           "SwitchType=switch/hpe_slingshot";
}

void check_cxi_no_vni(struct situation *here)
{
    /* Cray MPICH leaves the adapter alone on one node. */
    bool opens_adapter = here->facts->nodes > 1 || !text_equal(here->mpi->vendor, "Cray MPICH");
    if (!text_empty(variable(here, "SLINGSHOT_VNIS")) || !opens_adapter ||
        !node_has(here, "cxi/cxi*") || !libfabric_allows(here->mpi, here->environment, "cxi") ||
        !mpi_uses(here->mpi, here->environment, "ofi"))
        return;
    finding_remedy(warn(here,
                        "the step has no Slingshot VNI (SLINGSHOT_VNIS is unset), so opening the "
                        "adapter will fail unless its default service is on"),
                   "%s", remedy_for(here));
}
