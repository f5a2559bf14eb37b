/* What the probe does in front of the calls that start and end MPI. It makes no MPI call itself. */
#pragma once

#include "probe/divert.h"

enum { MPI_DIVERSIONS = 10 };
extern struct diversion mpi_diversions[MPI_DIVERSIONS];

/* Before any constructor, as OpenMP's may bind the main thread to one CPU. */
void mpi_calls_note_cpus(void);
/* The MPI is about to end this process. */
void mpi_calls_fail(void);
