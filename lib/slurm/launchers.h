/* The programs that start ranks, and are none themselves. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum launcher {
    LAUNCHER_SRUN,
    LAUNCHER_OPEN_MPI,
    LAUNCHER_HYDRA, /* MPICH's and Intel MPI's mpirun */
    LAUNCHER_OTHER,
    LAUNCHER_NONE, /* a batch script runs the program itself */
};

/* The command that a user types. */
bool is_mpirun_name(const char *name);
/* That, or one of the daemons that it starts on the nodes. */
bool is_launcher_name(const char *name);
bool is_launcher_process(pid_t pid);
/* How to give each rank more CPUs. */
const char *launcher_binding_remedy(enum launcher launcher, bool without_slurm);
