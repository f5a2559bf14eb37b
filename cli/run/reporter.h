/*
 * Does for `mpi-diag run` what srun and a batch step's agent do for the plugin: folds the agents'
 * findings, judges hangs, and gives the verdict.
 */
#pragma once

#include "lib/messages/collecting.h"
#include "lib/messages/run_orders.h"

/* Forks it, and closes `collecting` here. `*link` takes the waiter's notes. -1 on failure. */
pid_t reporter_start(const struct run_orders *orders, const struct policy *policy,
                     struct collecting *collecting, int *link);
