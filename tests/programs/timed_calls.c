/* Prints the seconds that MPI_Init takes, and those of a million small calls. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static double now(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    double start = now();
    MPI_Init(&argc, &argv);
    double initialised = now();
    for (int i = 0; i < 1000000; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    printf("%f %f\n", initialised - start, now() - initialised);
    return MPI_Finalize();
}
