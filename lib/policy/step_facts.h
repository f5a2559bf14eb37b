/* What the plugin knows of a step on one node, and passes to the step helper. */
#pragma once

#include "lib/util/fields.h"

struct step_facts {
    struct strings argv;
    bool is_batch;    /* a batch script or an interactive shell, whose task is no rank */
    int nodes, tasks; /* of the whole step, all components of a heterogeneous one included */
    int job_nodes;
    bool heterogeneous;
    int local_tasks, local_cpus;
    char *mpi_type;          /* as in srun --mpi */
    char *may_change;        /* what can still alter the program before it starts, or NULL */
    char *may_set_variables; /* another plugin, which could still extend the library path */
    char *sysfs;
    bool ports_down;   /* the daemon last saw fabric ports, and none of them up */
    char *exclude_btl; /* the site's setting; NULL on a node without an HFI */
};

void put_step_facts(json_object *object, const struct step_facts *facts);
struct step_facts field_step_facts(json_object *object);
void step_facts_clear(struct step_facts *facts);
