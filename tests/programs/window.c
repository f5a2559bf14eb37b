/* Puts a value through each kind of one-sided window. Built with THREADS, it asks for threads. */
#include "finish.h"

#include <mpi.h>
#include <stdio.h>

/* Debian 12's MPICH puts data below a window that is not aligned, with or without mpi-diag. */
enum { WINDOW_BYTES = 64 };

static int exchange(MPI_Win window, const int *base, MPI_Comm group)
{
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(group, &rank);
    MPI_Comm_size(group, &size);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    int right = *base == (rank + size - 1) % size;
    MPI_Win_free(&window);
    return right;
}

int main(int argc, char **argv)
{
    static _Alignas(WINDOW_BYTES) int created;
    int *base = NULL;
    MPI_Win window;
    MPI_Comm node;
#ifdef THREADS
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
#else
    MPI_Init(&argc, &argv);
#endif
    MPI_Win_allocate(WINDOW_BYTES, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    int right = exchange(window, base, MPI_COMM_WORLD);
    MPI_Win_create(&created, sizeof created, sizeof created, MPI_INFO_NULL, MPI_COMM_WORLD,
                   &window);
    right &= exchange(window, &created, MPI_COMM_WORLD);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Win_allocate_shared(WINDOW_BYTES, sizeof *base, MPI_INFO_NULL, node, &base, &window);
    right &= exchange(window, base, node);
    puts(right ? "window ok" : "wrong data");
    return finish(!right);
}
