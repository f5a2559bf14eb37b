/* usage: hybrid [SECONDS]    Keeps OpenMP's threads busy for that long. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    time_t end = time(NULL) + (argc > 1 ? strtol(argv[1], NULL, 10) : 0);
#pragma omp parallel
    while (time(NULL) < end)
        continue;
    puts("computed");
    return MPI_Finalize();
}
