/* Under hang=, looks at this node's ranks at intervals, until the step ends. */
#pragma once

#include "agent/launch.h"
#include "agent/watchdog_mpirun.h"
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
    struct snapshot latest;
    struct snapshot baseline; /* the first one since anything moved */
    double still_since, looked;
    int64_t next_look, witness_traffic;
    int looks_without_ranks;
    struct mpirun_watch mpirun;
};

/* Does nothing if it is on already, or this node has nothing to watch. */
void watchdog_start(struct watchdog *watchdog, struct agent *agent, const struct launch *launch,
                    pid_t task);
/* The same under `mpi-diag run`, once a process has started MPI. */
void watchdog_start_under_run(struct watchdog *watchdog, struct agent *agent, pid_t rank);
/* The milliseconds until its next look. */
int watchdog_due_in(const struct watchdog *watchdog);
/* Looks if that is due, and turns itself off once the step's tasks have ended. */
void watchdog_tend(struct watchdog *watchdog);
void watchdog_clear(struct watchdog *watchdog);
