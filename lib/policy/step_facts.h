/* What is known of a step on one node, apart from its program and environment. */
#pragma once

#include "lib/util/record.h"

struct step_facts {
    bool is_batch;    /* a batch script or an interactive shell, whose task is no rank */
    int nodes, tasks; /* of the whole step, all components of a heterogeneous one included */
    int job_nodes;
    bool heterogeneous;
    int local_tasks, local_cpus;
    char *mpi_type;          /* as in srun --mpi */
    char *may_change;        /* what can still alter the program before it starts, or NULL */
    char *may_set_variables; /* another plugin, which could still extend the library path */
    bool has_pmix_keys;      /* root has stored MPICH's keys in Slurm's PMIx server */
    char *sysfs;
    bool ports_down;   /* the daemon last saw fabric ports, and none of them up */
    char *exclude_btl; /* the site's setting; NULL on a node without an HFI */
};
extern const struct type STEP_FACTS_TYPE;
