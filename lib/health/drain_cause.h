/* The findings that a node can be drained for, and the reason that Slurm is given. Pure. */
#pragma once

#include "lib/util/base.h"

#define DRAIN_PREFIX "mpi-diag:"

/* Its first 20 characters, all that `sinfo -R` shows, name the cause. */
char *drain_reason(const char *id, const char *fault, bool stays_out);
