/* Prints the memory kinds that MPI says it supports, and the PMIx store that it was left with. */
#include "finish.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char kinds[MPI_MAX_INFO_VAL + 1] = "none";
    MPI_Info info;
    int found = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_info(MPI_COMM_WORLD, &info);
#if MPI_VERSION >= 4
    MPI_Info_get_string(info, "mpi_memory_alloc_kinds", &(int){sizeof kinds}, kinds, &found);
#else
    MPI_Info_get(info, "mpi_memory_alloc_kinds", MPI_MAX_INFO_VAL, kinds, &found);
#endif
    MPI_Info_free(&info);
    const char *store = getenv("PMIX_MCA_gds");
    printf("kinds=%s store=%s\n", kinds, store ? store : "any");
    fflush(stdout);
    return finish(0);
}
