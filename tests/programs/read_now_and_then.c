/* For measuring the race of a pause: computes for 0.5 s, reads a large block, and so on for ever.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char data[8 << 20];
    MPI_Init(&argc, &argv);
    for (int source = open("/dev/urandom", O_RDONLY);; fflush(stdout)) {
        for (double end = MPI_Wtime() + 0.5; MPI_Wtime() < end;)
            continue;
        puts(read(source, data, sizeof data) == sizeof data ? "whole" : "short");
    }
}
