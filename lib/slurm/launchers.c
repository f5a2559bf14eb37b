#include "lib/slurm/launchers.h"

#include "lib/util/text.h"

static const char LAUNCHERS[] = "mpirun,mpiexec,orterun,prterun,orted,prted,hydra_pmi_proxy,"
                                "hydra_bstrap_proxy,mpirun.openmpi,mpiexec.openmpi,mpirun.mpich,"
                                "mpiexec.mpich,mpiexec.hydra,mpirun_rsh,mpispawn";

bool is_launcher_name(const char *name)
{
    return list_has(LAUNCHERS, name);
}
