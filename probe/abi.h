/* The loaded MPI's constants, and the few local calls that the recorder makes itself. */
#pragma once

#include "probe/system.h"

struct abi {
    uint64_t handle_mask; /* MPICH's handles have 32 bits */
    size_t handle_size;
    uint64_t world, self, no_communicator, no_request;
    int32_t any_source, no_process, any_tag;
};
extern struct abi abi;

struct members {
    int32_t size;
    int32_t leader; /* the world's rank of the first; negative if it has none */
    uint64_t hash;
};

struct membership {
    int32_t rank;
    struct members local, remote; /* the latter are none but in an intercommunicator */
};

/* After MPI_Init. False for an MPI that is not known for sure, or one that was spawned. */
bool abi_learn(void);
bool abi_threads_may_call(void);
/* Has MPI_Finalize make the call once the program's own callbacks, which may send, have run. */
bool abi_call_at_finalize(void (*callback)(void));
/* Unless `leaders_tell` the groups from their like, the hashes cover more of their members. */
struct membership abi_membership(uint64_t communicator, bool leaders_tell);

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static inline uint64_t abi_handle_at(uintptr_t array, size_t index)
{
    return abi.handle_size == sizeof(uint32_t) ? ((const uint32_t *)array)[index]
                                               : ((const uint64_t *)array)[index];
}
