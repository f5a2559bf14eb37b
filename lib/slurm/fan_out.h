/* Runs a command once on each of a job's nodes, through srun --overlap, and gathers their JSON. */
#pragma once

#include "lib/util/fields.h"

struct fan_out {
    const char *slurm_bin, *job;
    const char *component; /* of a heterogeneous job; otherwise NULL */
    const struct strings *nodes;
    const char *const *command; /* of at most 8 words */
    int limit_ms;
    void (*take)(json_object *answer, void *context);
    void *context;
};

/* Lists the nodes that gave no answer in `silent`. */
void fan_out_run(const struct fan_out *request, struct strings *silent);
/* In the command: gives its node's answer, to which it adds "node". */
void fan_out_answer(json_object *answer);
