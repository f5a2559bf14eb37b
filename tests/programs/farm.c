/* Starts MPI only when it is given an argument, as many tools do. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc > 1)
        MPI_Init(&argc, &argv);
    puts("case done");
    return argc > 1 ? MPI_Finalize() : 0;
}
