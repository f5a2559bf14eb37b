/* What the watchdog does otherwise under `mpi-diag run`, which has no list of its nodes or ranks.
 */
#pragma once

#include "agent/watchdog_state.h"

/* As watchdog_start, once a process has started MPI. */
void run_watch_start(struct watchdog *watchdog, struct agent *agent, pid_t rank);
/* Those that have started MPI, for a launcher whose ranks no Slurm step marks. */
struct ranks run_watch_ranks(const struct watchdog *watchdog);
/* Adds what the run needs to a report. It borrows the texts. */
void run_watch_complete(const struct watchdog *watchdog, struct watch_report *report);
void run_watch_end_launch(const struct watchdog *watchdog);
