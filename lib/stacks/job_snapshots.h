/* Takes a snapshot on each of a job's nodes, through srun --overlap. */
#pragma once

#include "lib/stacks/snapshot.h"

struct stacks_request {
    const char *slurm_bin, *job;
    const char *step; /* NULL: all of them */
    bool threads, traffic;
    int limit_ms;
};

struct job_snapshots {
    char *problem; /* why the job cannot be looked at, or NULL */
    int job;       /* its number, whichever of its names was given */
    struct snapshots nodes;
    struct strings silent; /* the nodes that sent none */
};

struct job_snapshots job_snapshots_take(const struct stacks_request *request);
void job_snapshots_clear(struct job_snapshots *taken);
