/* Under srun, one task of `health` or `doctor` runs that command on all of the step's nodes. */
#pragma once

#include "lib/report/finding.h"

struct node_question {
    const char *slurm_bin;
    const char *command;    /* is given --answer, and then calls fan_out_answer */
    struct strings options; /* borrowed; at most four */
    int more_seconds;       /* that the options have it take */
    void (*take)(json_object *answer, void *context);
    void *context;
};

/* None outside a step of srun's. */
struct strings step_nodes(void);
/* Adds a finding for the nodes that give no answer. */
void ask_each_node(const struct strings *nodes, struct node_question question,
                   struct findings *findings);
