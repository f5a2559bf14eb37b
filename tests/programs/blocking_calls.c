/*
 * usage: blocking_calls [SECONDS]
 * Each rank spends that long in a system call that a pause would cut short, and checks its result.
 */
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <unistd.h>

static int seconds = 3;
static char data[16 << 20];

static bool write_to_slow_reader(void)
{
    int ends[2];
    if (pipe(ends) < 0)
        return false;
    if (fork() == 0) {
        close(ends[1]);
        sleep(seconds);
        while (read(ends[0], data, sizeof data) > 0)
            continue;
        _exit(0);
    }
    return write(ends[1], data, 1 << 20) == 1 << 20;
}

static bool wait_for_events(void)
{
    return epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, seconds * 1000) == 0;
}

static bool wait_for_semaphore(void)
{
    int set = semget(IPC_PRIVATE, 1, 0600);
    semtimedop(set, &(struct sembuf){0, -1, 0}, 1, &(struct timespec){seconds, 0});
    bool timed_out = errno == EAGAIN;
    semctl(set, 0, IPC_RMID);
    return timed_out;
}

static bool wait_for_signal(void)
{
    sigset_t none;
    sigemptyset(&none);
    return sigtimedwait(&none, NULL, &(struct timespec){seconds, 0}) < 0 && errno == EAGAIN;
}

static bool read_with_time_out(void)
{
    int ends[2];
    struct timeval limit = {seconds, 0};
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
           setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0 &&
           read(ends[0], data, 1) < 0 && errno == EAGAIN;
}

/* This one does not block, but runs inside the kernel. */
static bool read_large_blocks(void)
{
    int source = open("/dev/urandom", O_RDONLY);
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        if (read(source, data, sizeof data) != sizeof data)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    static bool (*const calls[])(void) = {write_to_slow_reader, wait_for_events,
                                          wait_for_semaphore,   wait_for_signal,
                                          read_with_time_out,   read_large_blocks};
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1)
        seconds = (int)strtol(argv[1], NULL, 10);
    printf("rank %d ready\n", rank);
    fflush(stdout);
    bool whole = calls[rank % (sizeof calls / sizeof *calls)]();
    printf("rank %d: %s\n", rank, whole ? "as it should" : "cut short");
    return MPI_Finalize() || !whole;
}
