/* The MPI of a Python program, which is that of its interpreter's mpi4py. */
#pragma once

#include "lib/program/program.h"

/*
 * If the program is Python or a script of its, and that has mpi4py, gives it that module's
 * libraries. The interpreter is asked where the module is; neither that nor the script is run.
 */
void python_add_mpi4py(struct program *program, const struct text_map *environment);
