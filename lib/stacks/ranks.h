/* Finds a job's ranks among this node's processes, by their environment. */
#pragma once

#include "lib/stacks/groups.h"

#include <sys/types.h>

struct rank {
    int number, world_size;
    char *world; /* the step's number, or WORLD_OF_MPIRUN */
    pid_t pid;   /* if its main thread has ended, that of another thread */
    uint64_t started;
    bool has_mpi, is_static;
};

struct ranks {
    struct rank *items;
    size_t count;
    int sealed; /* processes of the job that may be ranks, but cannot be looked into */
};

#define AUTO_RANKS CLEANUP(ranks_clear)

/* `jobs` lists a job's components. `step` is a number, "batch", "all" or WORLD_OF_MPIRUN. */
struct ranks ranks_find(const char *jobs, const char *step, const char *node);
/* Those that still are the processes that were found. */
void ranks_kill(const struct ranks *ranks);
void ranks_clear(struct ranks *ranks);
