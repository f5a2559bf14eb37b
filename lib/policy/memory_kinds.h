/* The syntax of MPI 4.1's memory allocation kinds: kind[:restrictor...][,kind...]. */
#pragma once

/* How MPICH asks its launcher for them, and how Open MPI's mpirun passes them on. */
#define MEMORY_KINDS_KEY "PMI_mpi_memory_alloc_kinds"
#define MEMORY_KINDS_VARIABLE "OMPI_MCA_mpi_memory_alloc_kinds"

/* MPICH copies the value into 1024 bytes and adds no terminator. */
enum { MEMORY_KINDS_LIMIT = 1000 };

/* Returns NULL, or a message that lists the valid kinds. */
char *memory_kinds_problem(const char *list);
