/* Whether a job uses its CPUs as it meant to, from what its threads were seen to do. Pure. */
#pragma once

#include "lib/report/finding.h"
#include "lib/slurm/launchers.h"

/* One rank, or all of a node's together. */
struct cpu_demand {
    int ranks;
    int busy_threads; /* that ran, or waited for a CPU, for much of the rank's life */
    double load;      /* how many threads did so, on average */
    int cpus;         /* in the union of their masks */
    bool without_slurm;
};

/* True if it added a finding. */
bool cpu_use_judge_demand(struct cpu_demand demand, enum launcher launcher,
                          struct findings *findings);

struct batch_use {
    int tasks;           /* that the job holds */
    const char *program; /* an MPI program that ran alone to its end, or NULL */
    bool ran_in_parallel;
    double cpu_seconds, seconds;
    double program_seconds; /* the lives of all such programs together */
};

void cpu_use_judge_batch(struct batch_use use, struct findings *findings);
