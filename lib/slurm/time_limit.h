/* Whether a time limit ended the step. SPANK is not told, so the controller is asked. */
#pragma once

#include "lib/util/text.h"

#include <time.h>

/* The step's own limit in seconds, or 0. To be asked while it runs. */
int time_limit_of_step(const char *slurm_bin, uint32_t job, uint32_t step);
/* When the job is due to end, or 0 if Slurm does not say. */
time_t time_limit_end_of_job(const char *slurm_bin, uint32_t job);
/* When its time limit ended the job, or 0 if it has not. */
time_t time_limit_ended_job(const char *slurm_bin, uint32_t job);
/* From Slurm's [DAYS-]HOURS:MINUTES:SECONDS; 0 for anything else. */
int time_limit_parse(const char *text);
/* From a date and time as Slurm's commands print it; 0 for anything else. */
time_t slurm_time_parse(const char *text);
