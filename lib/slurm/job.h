/* Where a job's output is and how the job ended, from the controller or else from accounting. */
#pragma once

#include "lib/util/text.h"

struct job {
    struct strings files;
    char *id;                /* for an array, that of its first task that failed, if any did */
    char *state, *exit_code; /* NULL where Slurm has forgotten the job */
};

/* `id` is as Slurm writes it: 123, 123_4 or 123+1. */
struct job job_find(const char *slurm_bin, const char *id);
void job_clear(struct job *job);
