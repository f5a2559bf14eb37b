/* Broadcasts enough for the ranks of a node to copy from each other's memory. */
#include "finish.h"

#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    static char data[4 << 20];
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    data[sizeof data - 1] = (char)(rank == 0);
    MPI_Bcast(data, sizeof data, MPI_BYTE, 0, MPI_COMM_WORLD);
    puts(data[sizeof data - 1] ? "message ok" : "wrong data");
    return finish(0);
}
