/* srun's end of the nodes' reports: a thread that listens, prints, and ends a refused step. */
#pragma once

#include "lib/messages/launch_settings.h"

/* Fills in the launch's port and secret. Without a port to listen on, nodes speak for themselves.
 */
struct gather *gather_listen(struct launch *launch, const struct policy *policy,
                             const char *slurm_bin);
/* Takes findings that srun has printed already, for the report file. */
void gather_record(struct gather *gather, struct findings *findings);
void gather_start(struct gather *gather, uint32_t job, uint32_t step, int nodes);
/* Prints what is left, writes the report file and frees all. True if the step was refused. */
bool gather_finish(struct gather *gather);
