/*
 * The MPI calls that the probe records under hang=, and where their arguments stand, counted
 * from 1. Types and constants only, as the probe includes this. Each name also stands for its PMPI_
 * and its large-count form.
 */
#pragma once

#include <stdint.h>

enum call_style {
    CALL_OPAQUE, /* it counts as progress, and what it waits for is unknown */
    CALL_SEND,
    CALL_RECEIVE,
    CALL_EXCHANGE, /* `peer` and `tag` are the send's; the receive's follow at `source` */
    CALL_PROBE,    /* takes the message only with `TAKES` */
    CALL_COLLECTIVE,
    CALL_START,
    CALL_WAIT,
    CALL_FREE_REQUEST,
    CALL_FREE_COMMUNICATOR,
};

enum call_trait {
    SYNCHRONOUS = 1 << 0, /* a send that ends only once it is received */
    UNTRACKED = 1 << 1,   /* its transfer may go on where the record does not show it */
    PERSISTENT = 1 << 2,
    TAKES = 1 << 3,
    /* Whom a collective cannot end without. With none of these, that depends on the MPI. */
    NEEDS_ALL = 1 << 4,
    NEEDS_ROOT = 1 << 5,
    ROOT_NEEDS_ALL = 1 << 6,
    /* For one that makes a communicator. */
    COPIES = 1 << 7,
    NOT_ON_PARENT = 1 << 8, /* the parent's other ranks take no part */
    /* Which requests a wait ends; otherwise all. */
    ENDS_ONE = 1 << 9,
    ENDS_SOME = 1 << 10,
};

struct call {
    char name[32]; /* without MPI_ */
    uint8_t style;
    uint16_t traits;
    uint8_t communicator, peer, tag, source; /* `peer` is also a collective's root */
    uint8_t request;                         /* one or an array, given or returned */
    uint8_t count;                           /* of requests */
    uint8_t found;                           /* a poll's flag */
    uint8_t result;                          /* a new communicator, or a wait's index or count */
};

/* clang-format off */
#define SEND(name, traits) {#name, CALL_SEND, traits, 6, 4, 5}
#define ISEND(name, traits) {#name, CALL_SEND, traits, 6, 4, 5, .request = 7}
#define COLLECTIVE(name, later, traits, communicator, root) \
    {#name, CALL_COLLECTIVE, traits, communicator, root}, \
    {#later, CALL_COLLECTIVE, traits, communicator, root, .request = (communicator) + 1}
#define MAKER(name, traits, new) {#name, CALL_COLLECTIVE, traits, 1, .result = new}
#define OPAQUE(name) {#name, CALL_OPAQUE}

/* The first six are the commonest, and the probe has code of its own for them. */
#define RECORDED_CALLS \
    SEND(Send, 0), {"Recv", CALL_RECEIVE, 0, 6, 4, 5}, \
    ISEND(Isend, 0), {"Irecv", CALL_RECEIVE, 0, 6, 4, 5, .request = 7}, \
    {"Wait", CALL_WAIT, .request = 1}, {"Waitall", CALL_WAIT, .request = 2, .count = 1}, \
    SEND(Ssend, SYNCHRONOUS), SEND(Rsend, 0), SEND(Bsend, UNTRACKED), \
    ISEND(Issend, SYNCHRONOUS), ISEND(Irsend, 0), ISEND(Ibsend, UNTRACKED), \
    ISEND(Send_init, PERSISTENT), ISEND(Ssend_init, PERSISTENT | SYNCHRONOUS), \
    ISEND(Rsend_init, PERSISTENT), ISEND(Bsend_init, PERSISTENT | UNTRACKED), \
    {"Recv_init", CALL_RECEIVE, PERSISTENT, 6, 4, 5, .request = 7}, \
    {"Sendrecv", CALL_EXCHANGE, 0, 11, 4, 5, 9}, \
    {"Sendrecv_replace", CALL_EXCHANGE, 0, 8, 4, 5, 6}, \
    {"Isendrecv", CALL_EXCHANGE, UNTRACKED, 11, 4, 5, 9, .request = 12}, \
    {"Isendrecv_replace", CALL_EXCHANGE, UNTRACKED, 8, 4, 5, 6, .request = 9}, \
    {"Probe", CALL_PROBE, 0, 3, 1, 2}, \
    {"Mprobe", CALL_PROBE, TAKES, 3, 1, 2}, \
    {"Iprobe", CALL_PROBE, 0, 3, 1, 2, .found = 4}, \
    {"Improbe", CALL_PROBE, TAKES, 3, 1, 2, .found = 4}, \
    {"Start", CALL_START, .request = 1}, \
    {"Startall", CALL_START, .request = 2, .count = 1}, \
    {"Waitany", CALL_WAIT, ENDS_ONE, .request = 2, .count = 1, .result = 3}, \
    {"Waitsome", CALL_WAIT, ENDS_SOME, .request = 2, .count = 1, .result = 3}, \
    {"Test", CALL_WAIT, .request = 1, .found = 2}, \
    {"Testall", CALL_WAIT, .request = 2, .count = 1, .found = 3}, \
    {"Testany", CALL_WAIT, ENDS_ONE, .request = 2, .count = 1, .found = 4, .result = 3}, \
    {"Testsome", CALL_WAIT, ENDS_SOME, .request = 2, .count = 1, .found = 3, .result = 3}, \
    {"Request_free", CALL_FREE_REQUEST, .request = 1}, \
    {"Cancel", CALL_OPAQUE, UNTRACKED}, \
    COLLECTIVE(Barrier, Ibarrier, NEEDS_ALL, 1, 0), \
    COLLECTIVE(Bcast, Ibcast, NEEDS_ROOT, 5, 4), \
    COLLECTIVE(Scatter, Iscatter, NEEDS_ROOT, 8, 7), \
    COLLECTIVE(Scatterv, Iscatterv, 0, 9, 8), \
    COLLECTIVE(Reduce, Ireduce, ROOT_NEEDS_ALL, 7, 6), \
    COLLECTIVE(Gather, Igather, ROOT_NEEDS_ALL, 8, 7), \
    COLLECTIVE(Gatherv, Igatherv, 0, 9, 8), \
    COLLECTIVE(Allreduce, Iallreduce, NEEDS_ALL, 6, 0), \
    COLLECTIVE(Allgather, Iallgather, NEEDS_ALL, 7, 0), \
    COLLECTIVE(Allgatherv, Iallgatherv, 0, 8, 0), \
    COLLECTIVE(Alltoall, Ialltoall, NEEDS_ALL, 7, 0), \
    COLLECTIVE(Alltoallv, Ialltoallv, 0, 9, 0), \
    COLLECTIVE(Alltoallw, Ialltoallw, 0, 9, 0), \
    COLLECTIVE(Reduce_scatter, Ireduce_scatter, 0, 6, 0), \
    COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, NEEDS_ALL, 6, 0), \
    COLLECTIVE(Scan, Iscan, 0, 6, 0), \
    COLLECTIVE(Exscan, Iexscan, 0, 6, 0), \
    COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, 0, 7, 0), \
    COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, 0, 8, 0), \
    COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, 0, 7, 0), \
    COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, 0, 9, 0), \
    COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, 0, 9, 0), \
    MAKER(Comm_dup, COPIES, 2), MAKER(Comm_dup_with_info, COPIES, 3), \
    {"Comm_idup", CALL_COLLECTIVE, COPIES, 1, .request = 3, .result = 2}, \
    MAKER(Comm_split, NEEDS_ALL, 4), MAKER(Comm_split_type, NEEDS_ALL, 5), MAKER(Comm_create, 0, 3), \
    MAKER(Comm_create_group, NOT_ON_PARENT, 4), MAKER(Intercomm_create, NOT_ON_PARENT, 6), \
    MAKER(Intercomm_merge, 0, 3), MAKER(Cart_create, 0, 6), MAKER(Cart_sub, 0, 3), \
    MAKER(Graph_create, 0, 6), MAKER(Dist_graph_create, 0, 9), \
    MAKER(Dist_graph_create_adjacent, 0, 10), \
    {"Comm_free", CALL_FREE_COMMUNICATOR}, {"Comm_disconnect", CALL_FREE_COMMUNICATOR}, \
    OPAQUE(Mrecv), {"Imrecv", CALL_OPAQUE, UNTRACKED}, OPAQUE(Buffer_detach), \
    OPAQUE(Comm_spawn), OPAQUE(Comm_spawn_multiple), OPAQUE(Comm_accept), OPAQUE(Comm_connect), \
    OPAQUE(Win_create), OPAQUE(Win_create_dynamic), OPAQUE(Win_allocate), \
    OPAQUE(Win_allocate_shared), OPAQUE(Win_free), OPAQUE(Win_fence), OPAQUE(Win_start), \
    OPAQUE(Win_complete), OPAQUE(Win_wait), OPAQUE(Win_lock), OPAQUE(Win_lock_all), \
    OPAQUE(Win_unlock), OPAQUE(Win_unlock_all), OPAQUE(Win_flush), OPAQUE(Win_flush_all), \
    OPAQUE(Win_flush_local), OPAQUE(Win_flush_local_all), OPAQUE(Put), OPAQUE(Get), \
    OPAQUE(Accumulate), OPAQUE(Get_accumulate), OPAQUE(Fetch_and_op), OPAQUE(Compare_and_swap), \
    OPAQUE(File_open), OPAQUE(File_close), OPAQUE(File_set_view), OPAQUE(File_sync), \
    OPAQUE(File_read), OPAQUE(File_read_at), OPAQUE(File_read_all), OPAQUE(File_read_at_all), \
    OPAQUE(File_write), OPAQUE(File_write_at), OPAQUE(File_write_all), OPAQUE(File_write_at_all)
/* clang-format on */

enum { RECORDED_CALL_COUNT = sizeof(struct call[]){RECORDED_CALLS} / sizeof(struct call) };
