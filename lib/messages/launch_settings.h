/* What the submitting command has settled, on its way to the nodes. */
#pragma once

#include "lib/policy/config.h"
#include "lib/policy/policy.h"

/* Slurm passes on names that start with SLURM even under --export=NONE. */
#define LAUNCH_VARIABLE "SLURM_MPI_DIAG_LAUNCH"

struct launch {
    char *words;        /* NULL unless the user asked for mpi-diag */
    char *memory_kinds; /* NULL: the site's */
    char *report_file;
    char *may_change; /* an option of srun's that alters the program on the node, or NULL */
    int port;         /* srun's, for reports; 0 where there is no srun to tell */
    char *secret;
    bool from_outside; /* srun runs in no step, as under salloc on a login host */
};

char *launch_encode(const struct launch *launch);
/* The text comes from the user's environment, so every field is checked again where it is used. */
void launch_decode(struct launch *launch, const char *text);
/* Returns NULL, or what is wrong with the words; the policy is then `off`. */
char *launch_policy(const struct launch *launch, const struct config *config,
                    struct policy *policy);
