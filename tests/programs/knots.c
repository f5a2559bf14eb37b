/*
 * usage: knots KNOT    Ties three ranks into that deadlock.
 *        knots loose   Ties each in turn but for rank 2, which comes late and undoes it.
 */
#include "finish.h"

#include <string.h>

enum { TAG = 7, LATE_MICROSECONDS = 2500000 };

static int rank;
static int values[2];
static MPI_Status statuses[3];
static int is_loose;

/* True for the rank that is to undo the knot, once the others have waited. */
static int comes_late(void)
{
    if (is_loose && rank == 2)
        usleep(LATE_MICROSECONDS);
    return is_loose && rank == 2;
}

static void receive(int from, int tag, MPI_Comm among)
{
    MPI_Recv(values, 1, MPI_INT, from, tag, among, statuses);
}

static void send(int to, int tag, MPI_Comm among)
{
    MPI_Ssend(values, 1, MPI_INT, to, tag, among);
}

/* Ranks 0 and 1 seem to wait for each other, but rank 2 can release rank 0. */
static void any_source(void)
{
    if (comes_late()) {
        send(0, TAG, MPI_COMM_WORLD);
        return;
    }
    receive(rank ? 0 : MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD);
    if (rank == 0)
        send(1, TAG, MPI_COMM_WORLD);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only some of the calls that wait. */
static void wait_any(void)
{
    MPI_Request requests[2];
    if (comes_late()) {
        send(0, TAG, MPI_COMM_WORLD);
    } else if (rank) {
        receive(0, TAG, MPI_COMM_WORLD);
        send(0, TAG, MPI_COMM_WORLD);
    } else {
        for (int i = 0; i < 2; i++)
            MPI_Irecv(&values[i], 1, MPI_INT, i + 1, TAG, MPI_COMM_WORLD, &requests[i]);
        MPI_Waitany(2, requests, &(int){0}, statuses);
        send(1, TAG, MPI_COMM_WORLD);
        MPI_Waitall(2, requests, statuses);
    }
}

/* A ring that works twice, and in which all then wait to receive before they send. */
static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Recv_init(values, 1, MPI_INT, (rank + 2) % 3, TAG, MPI_COMM_WORLD, requests);
    MPI_Send_init(values + 1, 1, MPI_INT, (rank + 1) % 3, TAG, MPI_COMM_WORLD, requests + 1);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    for (int i = 0, first = comes_late(); i < 2; i++) {
        MPI_Start(&requests[i ^ first]);
        MPI_Waitall(2, requests, statuses);
    }
    for (int i = 0; i < 2; i++)
        MPI_Request_free(&requests[i]);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* Between ranks 1 and 0, in that order, and rank 2. */
static void intercommunicator(void)
{
    MPI_Comm side = MPI_COMM_NULL;
    MPI_Comm across = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, -rank, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank == 2 ? 1 : 2, 0, &across);
    if (comes_late())
        send(0, TAG, across);
    else if (rank)
        receive(0, TAG, across);
    MPI_Barrier(side);
}

/* Communicators of ranks 0 and 1, and twice of ranks 0 and 2: all of one size and leader. */
static void groups(void)
{
    MPI_Group world = MPI_GROUP_NULL;
    MPI_Comm pairs[3] = {MPI_COMM_NULL, MPI_COMM_NULL, MPI_COMM_NULL};
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int i = 0; i < 3; i++) {
        MPI_Group pair = MPI_GROUP_NULL;
        int members[] = {0, i ? 2 : 1};
        MPI_Group_incl(world, 2, members, &pair);
        if (rank == 0 || rank == members[1])
            MPI_Comm_create_group(MPI_COMM_WORLD, pair, i, &pairs[i]);
    }
    if (comes_late())
        send(0, TAG, pairs[1]);
    else if (rank != 1)
        receive(rank == 0, TAG, pairs[1]);
}

static int send_farewell(MPI_Comm self, int key, void *value, void *unused)
{
    if (comes_late())
        send(0, TAG, MPI_COMM_WORLD);
    return MPI_SUCCESS;
}

/* MPI_Finalize first calls back into the program, which may still send. */
static void farewell(void)
{
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_farewell, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    if (rank == 0)
        receive(2, TAG, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*tie)(void);
    } knots[] = {{"any-source", any_source},
                 {"wait-any", wait_any},
                 {"persistent", persistent},
                 {"intercommunicator", intercommunicator},
                 {"groups", groups}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    is_loose = strcmp(argv[1], "loose") == 0 || strcmp(argv[1], "farewell") == 0;
    if (strcmp(argv[1], "farewell") == 0) {
        farewell();
        return MPI_Finalize();
    }
    for (size_t i = 0; i < sizeof knots / sizeof *knots; i++)
        if (is_loose || strcmp(argv[1], knots[i].name) == 0) {
            knots[i].tie();
            MPI_Barrier(MPI_COMM_WORLD);
        }
    printf("rank %d finished\n", rank);
    return finish(0);
}
