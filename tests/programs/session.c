/* Starts MPI through a session, and never calls MPI_Init. */
#include <mpi.h>
#include <stdio.h>

int main(void)
{
    MPI_Session session;
    MPI_Group world;
    int size = 0;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_size(world, &size);
    printf("one of %d\n", size);
    MPI_Group_free(&world);
    return MPI_Session_finalize(&session);
}
