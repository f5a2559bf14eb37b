/* Looks, a few times early in a launch, at how the ranks' threads share their CPUs. */
#pragma once

#include "agent/agent.h"

struct cpu_watch {
    int64_t began, next_look; /* the latter is 0 while none is due */
    int looks;
    double program_seconds;
    bool has_warned;
    bool saw_step; /* an srun inside this one */
};

void cpu_watch_rank_starts(struct cpu_watch *watch);
/* A short program ends before the next look. */
void cpu_watch_rank_finishes(struct cpu_watch *watch, const struct rank_record *rank);
void cpu_watch_tend(struct cpu_watch *watch, struct agent *agent);
/* Once a batch script has ended, having used so much processor time. */
void cpu_watch_conclude(const struct cpu_watch *watch, struct agent *agent, int64_t cpu_ms);
