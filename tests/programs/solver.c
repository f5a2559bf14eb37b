/* A program that needs solver_library.c. */
#include "finish.h"

#include <mpi.h>
#include <stdio.h>

int solver_size(void);

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    printf("the library sees %d ranks\n", solver_size());
    return finish(0);
}
