/*
 * MPI_Finalize, for programs that must end well. Between hosts, Debian 12's MPICH hangs there in
 * about 1 of 12 runs, with or without mpi-diag: a rank that was answered early stops answering.
 */
#pragma once

#include <mpi.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static int exit_status;

#ifdef MPICH
enum { UNTIL_ALL_LEFT_BARRIER_MS = 50, UNTIL_ALL_GAVE_UP_MS = 400 };

/* Leaving at once would free a peer to enter the launcher's barrier, which fails Hydra. */
static void give_up(int number)
{
    poll(NULL, 0, UNTIL_ALL_GAVE_UP_MS);
    _exit(exit_status);
}

static bool spans_hosts(void)
{
    MPI_Comm host;
    int here = 0;
    int all = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &here);
    MPI_Comm_size(MPI_COMM_WORLD, &all);
    MPI_Comm_free(&host);
    return here < all;
}
#endif

static int finish(int status)
{
    exit_status = status;
    fflush(stdout);
#ifdef MPICH
    if (spans_hosts()) {
        MPI_Barrier(MPI_COMM_WORLD);
        poll(NULL, 0, UNTIL_ALL_LEFT_BARRIER_MS);
        signal(SIGALRM, give_up);
        alarm(1);
    }
#endif
    return MPI_Finalize() ? 1 : status;
}
