/*
 * For measuring the race of a pause: computes for 0.5 s, moves a large block, and so on for ever.
 * It takes turns at reading random bytes and writing to a pipe, both of which a signal cuts short.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static char data[8 << 20];

static void compute(void)
{
    fflush(stdout);
    for (double end = MPI_Wtime() + 0.5; MPI_Wtime() < end;)
        continue;
}

int main(int argc, char **argv)
{
    int ends[2];
    if (pipe(ends) < 0)
        return 1;
    if (fork() == 0) {
        close(ends[1]);
        while (read(ends[0], data, sizeof data) > 0)
            continue;
        return 0;
    }
    MPI_Init(&argc, &argv);
    for (int source = open("/dev/urandom", O_RDONLY);;) {
        compute();
        puts(read(source, data, sizeof data) == sizeof data ? "whole read" : "short read");
        compute();
        puts(write(ends[1], data, sizeof data) == sizeof data ? "whole write" : "short write");
    }
}
