#include "lib/slurm/launchers.h"

#include "lib/util/process.h"

bool is_mpirun_name(const char *name)
{
    return list_has("mpirun,mpiexec,orterun,prterun,prte,mpirun.openmpi,mpiexec.openmpi,"
                    "mpirun.mpich,mpiexec.mpich,mpiexec.hydra,mpirun_rsh",
                    name);
}

bool is_launcher_name(const char *name)
{
    return is_mpirun_name(name) ||
           list_has("orted,prted,hydra_pmi_proxy,hydra_bstrap_proxy,mpispawn", name);
}

bool is_launcher_process(pid_t pid)
{
    AUTO_FREE char *path = process_program(pid);
    return path && is_launcher_name(path_base(path));
}

const char *launcher_binding_remedy(enum launcher launcher, bool without_slurm)
{
    if (without_slurm)
        return launcher == LAUNCHER_OPEN_MPI
                   ? "Lower OMP_NUM_THREADS or, if mpirun binds the ranks, give it --bind-to none"
                   : "Lower OMP_NUM_THREADS, or give each rank more CPUs";
    if (launcher == LAUNCHER_OPEN_MPI)
        return "mpirun binds a rank to one core: use mpirun --bind-to none, and ask Slurm for as "
               "many --cpus-per-task as threads";
    return launcher == LAUNCHER_SRUN
               ? "Give srun itself --cpus-per-task, as many as threads, or lower OMP_NUM_THREADS"
               : "Ask Slurm for as many --cpus-per-task as threads, or lower OMP_NUM_THREADS";
}
