/* The collecting side of the watchdog: each node's latest report, and what follows from them. Pure.
 */
#pragma once

#include "lib/hangs/hang.h"
#include "lib/messages/to_srun.h"

struct node_progress {
    struct watch_report latest;
    struct stack_groups last_alive; /* for when no rank of `latest` could be read */
    int64_t heard;
};

struct step_progress {
    struct node_progress *items;
    size_t count;
    struct name_index index;
    int still_nodes, moving_nodes;
    int64_t judged;
    struct strings reported; /* kinds of finding */
};

void progress_note(struct step_progress *progress, const struct watch_report *report, int seconds,
                   int64_t now);
/* For `mpi-diag run`, whose nodes come and go with its launches, and report even while they move.
 */
void progress_forget_absent(struct step_progress *progress, int seconds, int64_t now);
/* Adds a finding of a kind that it has not given before, if every node has been still. */
void progress_judge(struct step_progress *progress, int nodes, int seconds, int64_t now,
                    struct findings *findings);
struct stack_groups progress_last_seen(const struct step_progress *progress);
void progress_clear(struct step_progress *progress);
