/*
 * usage: slow_patterns MODE
 * Healthy jobs in which, for a while, every rank's main thread may seem to wait for ever.
 *   thread-sleeps  a second thread sleeps, and then sends
 *   thread-waits   a second thread waits for a child process, and then sends
 *   user-op        a reduction calls a slow function of the program's
 *   main-exits     rank 0's main thread ends, and a second one does the rest
 *   last-works     the last rank sleeps outside MPI
 *   get-status     rank 0 polls a request until an alarm rings
 *   copies         rank 0 sends large messages to itself until an alarm rings
 */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS = 5 };
static const char *mode;
static int rank, size;
static volatile sig_atomic_t has_rung;

static void *send_later(void *unused)
{
    pid_t child = strcmp(mode, "thread-waits") ? -1 : fork();
    if (child <= 0)
        sleep(SECONDS);
    if (child == 0)
        _exit(0);
    if (child > 0)
        waitpid(child, NULL, 0);
    for (int peer = 0; peer < size; peer++)
        MPI_Send(&peer, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
    return NULL;
}

static void slow_sum(void *in, void *out, int *count, MPI_Datatype *type)
{
    for (time_t end = time(NULL) + SECONDS; time(NULL) < end;)
        continue;
}

static void ring(int number)
{
    has_rung = 1;
}

static void set_alarm(void)
{
    signal(SIGALRM, ring);
    alarm(SECONDS);
}

static void poll_request(void)
{
    int value = 0;
    int done = 0;
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    for (set_alarm(); !has_rung;)
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void copy_to_self(void)
{
    static char from[32 << 20];
    static char to[sizeof from];
    for (set_alarm(); !has_rung;)
        MPI_Sendrecv(from, sizeof from, MPI_CHAR, 0, 0, to, sizeof to, MPI_CHAR, 0, 0,
                     MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void *finish(void *after_a_while)
{
    if (after_a_while)
        sleep(SECONDS);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("rank %d done\n", rank);
    exit(MPI_Finalize());
}

int main(int argc, char **argv)
{
    int value = 0;
    pthread_t thread;
    MPI_Op operation;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &value);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    mode = argc > 1 ? argv[1] : "";
    if (!strncmp(mode, "thread-", strlen("thread-"))) {
        if (rank == 0)
            pthread_create(&thread, NULL, send_later, NULL);
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 0)
            pthread_join(thread, NULL);
    }
    if (!strcmp(mode, "user-op") && MPI_Op_create(slow_sum, 1, &operation) == MPI_SUCCESS)
        MPI_Reduce(&rank, &value, 1, MPI_INT, operation, 0, MPI_COMM_WORLD);
    if (!strcmp(mode, "get-status") && rank == 0)
        poll_request();
    if (!strcmp(mode, "copies") && rank == 0)
        copy_to_self();
    if (!strcmp(mode, "main-exits") && rank == 0) {
        pthread_create(&thread, NULL, finish, &rank);
        pthread_exit(NULL);
    }
    finish(!strcmp(mode, "last-works") && rank == size - 1 ? &rank : NULL);
}
