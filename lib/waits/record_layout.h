/*
 * What the probe keeps of a rank's MPI calls, in a memory file that others of the user's can read.
 * Types and constants only, as the probe includes this. The rank can write anything here.
 */
#pragma once

#include <stdint.h>

#define RECORD_FILE_NAME "mpi-diag-record"

enum {
    RECORD_VERSION = 1,
    RECORD_COMMUNICATORS = 256,
    RECORD_REQUESTS = 2048,
    RECORD_CHANNELS = 4096,
    RECORD_HISTORY = 4,
    /* In place of each ABI's own. */
    ANYONE = -1,
    ANY_TAG = -1,
    WORLD_ID = 1,
    ROOT_BITS = 24,
};

enum record_flag {
    RECORD_FINALISING = 1 << 0,
    RECORD_THREADS_MAY_CALL = 1 << 1, /* MPI_THREAD_MULTIPLE */
    RECORD_UNRELIABLE = 1 << 2,       /* calls were missed, so only `moves` counts */
    RECORD_INEXACT = 1 << 3,          /* a request was lost or cancelled, or a send buffered */
};

enum operation_kind { OPERATION_NONE, OPERATION_SEND, OPERATION_RECEIVE, OPERATION_COLLECTIVE };

struct record_communicator {
    uint64_t handle; /* 0 if the entry is free */
    uint64_t id;     /* the same on all its ranks, and for no other */
    int32_t rank, size, remote_size;
    int32_t side;     /* of an intercommunicator: 1 or 2 */
    int32_t is_lossy; /* some of its channels found no room */
    uint32_t collectives;
    /* Of the latest, by their number: the call above ROOT_BITS, and one more than the root below.
     */
    uint32_t history[RECORD_HISTORY];
};

/* The messages of one communicator, peer and tag. A receive's may be ANYONE and ANY_TAG. */
struct record_channel {
    uint32_t communicator; /* one more than its place; 0 if the entry is free */
    int32_t peer, tag;
    uint32_t sent, posted; /* sends and receives that have begun */
    uint32_t last_move;
};

struct record_operation {
    uint64_t request;
    uint8_t kind, is_active;
    uint16_t call;
    uint32_t communicator;
    int32_t peer, tag;
    uint32_t number; /* among its channel's sends or receives, or its communicator's collectives */
    uint32_t awaited_in; /* the value of `moves` during the latest wait for it */
};

struct record_header {
    uint32_t version, flags;
    int32_t rank, size;
    uint64_t moves;       /* the main thread's calls that began or ended, but for empty polls */
    uint64_t other_moves; /* those of other threads */
    uint64_t polls;
    uint32_t call;             /* one more than the place of the call under way; 0 outside */
    uint32_t unknown_requests; /* among those that it waits for */
    int32_t count;             /* of the latest send or receive */
    struct record_operation direct[2]; /* of a call that waits by itself */
};

struct record {
    struct record_header header;
    struct record_communicator communicators[RECORD_COMMUNICATORS];
    struct record_operation requests[RECORD_REQUESTS];
    struct record_channel channels[RECORD_CHANNELS];
};
_Static_assert(sizeof(struct record) <= 192 << 10, "a rank's record is small");
