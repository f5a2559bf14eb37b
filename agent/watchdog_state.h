/* What the parts of the watchdog share. */
#pragma once

#include "agent/watchdog_mpirun.h"
#include "lib/hangs/report_pace.h"
#include "lib/waits/record_reader.h"

struct watchdog {
    bool is_on;
    bool for_mpirun; /* it judges by itself; otherwise srun does */
    struct agent *agent;
    pid_t task;
    char *jobs, *world;     /* for ranks_find; with no jobs, the agent's records name the ranks */
    struct ranges expected; /* the ranks of this node, where they are known */
    struct ranks ranks;
    struct open_records records; /* theirs, if all have one */
    int64_t moves;
    double moved;                  /* when those last changed */
    bool has_stopped, others_move; /* as srun was last told, and answered */
    struct report_pace pace;
    struct snapshot latest;
    struct snapshot baseline; /* the first one since anything moved */
    double still_since, looked;
    int64_t next_look, witness_traffic;
    int looks_without_ranks;
    int64_t ranks_kept_until;
    struct mpirun_watch mpirun;
};
