/* From the nodes' reports of how their tasks ended to the first cause. Pure. */
#pragma once

#include "lib/messages/to_srun.h"

struct deaths {
    struct task_ends *items; /* each node's latest, in the order of their first failures */
    size_t count;
    struct name_index index;
    bool has_crash;
    size_t first_crash;      /* a place in the list */
    bool first_was_outlived; /* by tasks on other nodes */
};

/* False if it tells of no failure. */
bool deaths_note(struct deaths *deaths, const struct task_ends *ends);
/* The step ran on long after the latest failure, with tasks that had not failed. */
void deaths_note_step_went_on(struct deaths *deaths);
void deaths_judge(const struct deaths *deaths, struct findings *findings);
void deaths_clear(struct deaths *deaths);
