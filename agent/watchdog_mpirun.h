/*
 * Judges mpirun's ranks, which no one srun sees all of. The other nodes are looked at only while
 * this node's ranks are still.
 */
#pragma once

#include "agent/agent.h"
#include "lib/stacks/ranks.h"
#include "lib/stacks/snapshot.h"

struct mpirun_watch {
    struct agent *agent;
    uint32_t job;
    bool has_looked;          /* since the ranks came to stand still */
    struct snapshots earlier; /* from that look, sorted by node */
    double taken, pause;
    struct strings reported;
};

/* After each look at this node, whose ranks have waited in MPI for `still` seconds. */
void mpirun_watch_judge(struct mpirun_watch *watch, const struct ranks *ranks, double still);
void mpirun_watch_clear(struct mpirun_watch *watch);
