/* Time limits, and whether a job has been ended. SPANK is not told, so the controller is asked. */
#pragma once

#include "lib/util/text.h"

#include <time.h>

/* In seconds. To spare the controller, a shorter run asks it only on a sign of its end. */
enum { SHORT_RUN = 10 };

struct allocation_end {
    time_t when;   /* it came or is due; 0 if Slurm does not say */
    bool has_come; /* and Slurm is ending the job's processes */
    bool by_time_limit;
};

struct allocation_end allocation_end_ask(const char *slurm_bin, uint32_t job);
/* The step's own limit in seconds, or 0. To be asked while it runs. */
int time_limit_of_step(const char *slurm_bin, uint32_t job, uint32_t step);
/* From Slurm's [DAYS-]HOURS:MINUTES:SECONDS; 0 for anything else. */
int time_limit_parse(const char *text);
/* From a date and time as Slurm's commands print it; 0 for anything else. */
time_t slurm_time_parse(const char *text);
