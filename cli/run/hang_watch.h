/* Judges the agents' looks at their ranks: each of srun's steps alone, and all mpiruns as one. */
#pragma once

#include "lib/messages/to_srun.h"
#include "lib/policy/policy.h"

struct watch_reply hang_watch_take(const struct watch_report *look, const struct policy *policy,
                                   struct findings *findings);
/* Ranks have started. If an mpirun was ended for a hang, they are of the next. */
void hang_watch_note_launch(void);
