/*
 * What runs in each task, as the user, between fork and exec. Another of slurmstepd's threads may
 * have held any lock at the fork, so this only makes system calls, allocates and copies bytes.
 */
#pragma once

#include "spank/shared_page.h"

#include <slurm/spank.h>

/* Applies the node's decision, or exits with the status of a refusal. */
void task_start(spank_t spank, struct shared_page *shared);
