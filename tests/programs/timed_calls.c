/* Prints the seconds that MPI_Init takes, and those of its fastest batch of small calls. */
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
    double init = now() - start;
    double fastest = 1;
    for (int batch = 0; batch < 50; batch++) {
        start = now();
        for (int i = 0; i < 100000; i++)
            MPI_Barrier(MPI_COMM_WORLD);
        double took = now() - start;
        fastest = took < fastest ? took : fastest;
    }
    printf("%.9f %.9f\n", init, fastest);
    return MPI_Finalize();
}
