/* `srun mpi-diag health`: one task asks all the nodes, and folds their answers. */
#pragma once

#include "lib/health/judge.h"

/* The step's nodes, if there are several and srun itself started this command; otherwise none. */
struct strings health_step_nodes(void);
/* Prints the folded answers. False if this node gave none, and so has no `*own` verdict. */
bool health_step_show(const struct strings *nodes, const char *slurm_bin,
                      const struct strings *options, int watch_seconds, enum health_verdict *own);
