#pragma once

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int exit_status;

static void leave(int number)
{
    _exit(exit_status);
}

/* Debian 12's MPICH often hangs in MPI_Finalize over UCX's TCP, with or without mpi-diag. */
static int finish(int status)
{
    exit_status = status;
    fflush(stdout);
#ifdef MPICH
    MPI_Barrier(MPI_COMM_WORLD);
    signal(SIGALRM, leave);
    alarm(1);
#else
    (void)leave;
#endif
    return MPI_Finalize() ? 1 : status;
}
