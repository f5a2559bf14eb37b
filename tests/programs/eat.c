/* usage: eat MIB [FILE]    Holds that much memory for 3 seconds, or until the file exists. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc < 2 || mmap(NULL, strtoul(argv[1], NULL, 10) << 20, PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
        return 1;
    puts("rank 0 ready");
    fflush(stdout);
    for (int round = 0; argc > 2 ? access(argv[2], F_OK) != 0 : round < 3; round++)
        sleep(1);
    return MPI_Finalize();
}
