/* Global Arrays' way of starting: ranks with equal host ids open each other's semaphores. */
#include "finish.h"

#include <fcntl.h>
#include <mpi.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

enum { RANKS_LIMIT = 256, NAME_SIZE = 64 };

struct owner {
    long hostid;
    char semaphore[NAME_SIZE];
};

int main(int argc, char **argv)
{
    static struct owner all[RANKS_LIMIT];
    struct owner own = {.hostid = gethostid()};
    int rank = 0;
    int size = 0;
    int failed = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    snprintf(own.semaphore, NAME_SIZE, "/hostid.%d.%d", getpid(), rank);
    if (size > RANKS_LIMIT || sem_open(own.semaphore, O_CREAT, 0600, 1) == SEM_FAILED)
        MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, MPI_COMM_WORLD);
    for (int i = 0; i < size && !failed; i++)
        failed = all[i].hostid == own.hostid && sem_open(all[i].semaphore, 0) == SEM_FAILED;
    if (failed)
        perror("_malloc_semaphore: sem_open");
    else
        printf("rank %d ok, host id %08x\n", rank, (unsigned)own.hostid);
    MPI_Barrier(MPI_COMM_WORLD);
    sem_unlink(own.semaphore);
    return finish(failed);
}
