/* usage: hybrid [SECONDS [THREADS]]    Keeps OpenMP's threads busy for that long. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void omp_set_num_threads(int count);

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    time_t end = time(NULL) + (argc > 1 ? strtol(argv[1], NULL, 10) : 0);
    if (argc > 2)
        omp_set_num_threads((int)strtol(argv[2], NULL, 10));
#pragma omp parallel
    while (time(NULL) < end)
        continue;
    puts("computed");
    return MPI_Finalize();
}
