/*
 * usage: deadlock [MODE]
 *   hang       rank 0 waits in MPI_Recv, and the others in MPI_Barrier
 *   compute    all ranks compute
 *   graceful   the same, and they answer SIGTERM by exiting with 0
 *   straggler  rank 0 computes, and the others wait for it
 *   retitled   the same, once rank 0 has erased its environment as setproctitle does
 *   busy       a healthy, endless loop of small reductions
 *   exit       rank 0 exits, and the others wait for it
 *   abort      rank 0 calls MPI_Abort
 *   crash      the last rank dies of SIGSEGV
 *   grow       the last rank fills memory
 *   work       a fixed amount of computing and communication, timed
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef _GNU_SOURCE
extern char **environ;
#endif

static __attribute__((noinline)) void compute(long steps)
{
    volatile double value = 1;
    for (long i = 0; i != steps; i++)
        value = value * 0.999 + 1;
}

static void work(int rank)
{
    double start = MPI_Wtime();
    for (int i = 0; i < 4000; i++) {
        compute(300000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("seconds %f\n", MPI_Wtime() - start);
    exit(MPI_Finalize());
}

/* The workers have the same rank numbers as their parents, who wait for them. */
static void spawn_workers(const char *program, int count)
{
    MPI_Comm workers;
    MPI_Comm_spawn(program, (char *[]){"compute", NULL}, count, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                   &workers, MPI_ERRCODES_IGNORE);
}

static void end_well(int number)
{
    _exit(0);
}

static void misbehave(const char *mode, int rank, int last)
{
    if (!strcmp(mode, "graceful") && signal(SIGTERM, end_well) != SIG_ERR)
        compute(-1);
    if (!strcmp(mode, "compute") || (!strcmp(mode, "straggler") && rank == 0))
        compute(-1);
    if (!strcmp(mode, "retitled") && rank == 0) {
        for (char **entry = environ; *entry; entry++)
            explicit_bzero(*entry, strlen(*entry));
        compute(-1);
    }
    if (!strcmp(mode, "work"))
        work(rank);
    if (!strcmp(mode, "exit") && rank == 0)
        _exit(0);
    if (!strcmp(mode, "fail") && rank == 0)
        exit(3);
    /* So that no rank is still in MPI_Init when another aborts. */
    if (!strcmp(mode, "abort"))
        MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(mode, "abort") && rank == 0)
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (!strcmp(mode, "crash") && rank == last) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    while (!strcmp(mode, "grow") && rank == last)
        (void)mmap(NULL, 8 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "hang";
    int rank = 0;
    int size = 0;
    int value = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("rank %d ready\n", rank);
    fflush(stdout);
    if (!strcmp(mode, "spawn"))
        spawn_workers(argv[0], size);
    misbehave(mode, rank, size - 1);
    while (!strcmp(mode, "busy"))
        MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
