/* What is known of a step on one node, apart from its program and environment. */
#pragma once

#include "lib/slurm/launchers.h"
#include "lib/util/record.h"

enum { THREAD_LEVEL_UNKNOWN = -1 };

/* What the probe has shown of a process at MPI_Init. Before exec, all of it is zero. */
struct rank_facts {
    bool is_known;
    enum launcher launcher;
    bool is_direct;          /* it is the program that srun was given */
    bool descends_from_step; /* with no ancestor lost, so that it is no other rank's child */
    bool mpirun_in_each_task;
    int thread_level; /* that it asks for, in its MPI's own numbers */
    int cpus;
};

struct step_facts {
    int nodes, tasks; /* of the whole step, all components of a heterogeneous one included */
    int job_nodes;
    int local_tasks, local_cpus;
    bool is_batch; /* a batch script or an interactive shell, whose task is no rank */
    bool heterogeneous;
    bool asks_for_one_world; /* the user chose an --mpi other than none */
    bool in_container;       /* one that Slurm or a plugin sets up */
    bool has_pmix_keys;      /* root has stored MPICH's keys in Slurm's PMIx server */
    bool has_pmi_kinds;      /* or the memory kinds in its PMI server */
    bool lacks_topology;     /* so that the key for it names no file */
    bool ports_down;         /* the daemon last saw fabric ports, and none of them up */
    char *mpi_type;          /* as in srun --mpi */
    char *memory_kinds;      /* that the user asked for, or NULL */
    char *may_change;        /* what can still alter the program before it starts, or NULL */
    char *may_set_variables; /* another plugin, which could still extend the library path */
    char *sysfs;
    char *exclude_btl; /* the site's setting; NULL on a node without an HFI */
    /* The agent adds these. */
    char *new_hostid; /* NULL unless the tasks were given one */
    struct rank_facts rank;
    bool has_probe;
    bool without_slurm; /* under `mpi-diag run`, outside any job */
};
extern const struct type STEP_FACTS_TYPE;
