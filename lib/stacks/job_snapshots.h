/* Takes a snapshot on each of a job's nodes, through srun --overlap. */
#pragma once

#include "lib/util/fields.h"

struct stacks_request {
    const char *slurm_bin, *job;
    const char *step; /* NULL: all of them */
    bool threads, traffic;
    int limit_ms;
};

struct survey_outcome {
    int job;               /* its number, whichever of its names was given */
    struct strings silent; /* the nodes that sent no snapshot */
};

/* Calls `take` with each snapshot. Returns NULL, or why the job cannot be looked at. */
char *stacks_survey(const struct stacks_request *request,
                    void (*take)(json_object *snapshot, void *context), void *context,
                    struct survey_outcome *outcome);
void survey_outcome_clear(struct survey_outcome *outcome);
