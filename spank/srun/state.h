/* What the plugin in srun knows of its step. */
#pragma once

#include "lib/delivery/outlet.h"
#include "lib/hangs/step_progress.h"
#include "lib/messages/to_script.h"
#include "lib/verdict/deaths.h"
#include "lib/verdict/waiting.h"

struct running_step {
    struct outlet outlet;
    struct step_progress progress;
    struct deaths deaths;
    char *slurm_bin;
    int64_t latest_death;
    time_t first_failure;
    bool is_running, was_ended, tasks_remain, told_failure;
    /* For the verdict. */
    struct outputs outputs;
    struct strings inherited_files; /* open in srun from its start, and so none of its own */
    struct ranges waiting_ranks;    /* Python ranks that stay in MPI_Finalize ... */
    char *waiting_node;             /* ... and where the first does */
    struct waiting waiting;
    bool leaves_others_waiting;
    bool has_script_agent;
    char *verdict_id;
};
