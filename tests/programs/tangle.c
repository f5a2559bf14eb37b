/* usage: tangle SEED ENDING    Plays one of the random programs of tangle.h. */
#include "tangle.h"

#include "finish.h"

#include <stdlib.h>

static int value;

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only some of the calls that wait. */
static void send_by(int way, int to, int tag, MPI_Comm among)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    if (way % 2) {
        MPI_Issend(&value, 1, MPI_INT, to, tag, among, &request);
        MPI_Wait(&request, &status);
    } else {
        MPI_Ssend(&value, 1, MPI_INT, to, tag, among);
    }
}

static void receive_by(int way, int from, int tag, MPI_Comm among)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    int index = 0;
    if (way == 1) {
        MPI_Irecv(&value, 1, MPI_INT, from, tag, among, &requests[1]);
        MPI_Waitany(2, requests, &index, statuses);
    } else if (way == 2) {
        MPI_Recv_init(&value, 1, MPI_INT, from, tag, among, requests);
        MPI_Start(requests);
        MPI_Waitall(2, requests, statuses);
        MPI_Request_free(requests);
    } else {
        if (way == 3)
            MPI_Probe(from, tag, among, statuses);
        MPI_Recv(&value, 1, MPI_INT, from, tag, among, statuses);
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void play(const struct step *step, MPI_Comm among)
{
    static int large[1 << 18];
    if (step->kind == STEP_SEND)
        send_by(step->way, step->peer, step->tag, among);
    else if (step->kind == STEP_RECEIVE)
        receive_by(step->way, step->peer == WILDCARD ? MPI_ANY_SOURCE : step->peer,
                   step->tag == WILDCARD ? MPI_ANY_TAG : step->tag, among);
    else if (step->kind == STEP_BARRIER)
        MPI_Barrier(among);
    else if (step->kind == STEP_SLEEP)
        sleep(4);
    else
        MPI_Bcast(large, step->kind == STEP_BCAST ? 1 : 1 << 18, MPI_INT, step->peer, among);
}

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    MPI_Comm communicators[2] = {MPI_COMM_WORLD};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc != 3 || size < 3)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    struct script script = script_for((unsigned)strtoul(argv[1], NULL, 10), argv[2], rank, size);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &communicators[1]);
    for (const struct step *step = script.steps; step < script.steps + script.count; step++)
        play(step, communicators[step->is_reversed]);
    if (strcmp(argv[2], "peer-gone") == 0)
        return MPI_Finalize();
    printf("rank %d finished\n", rank);
    return finish(0);
}
