/* Takes a snapshot of this node's ranks. */
#pragma once

#include "lib/stacks/ranks.h"
#include "lib/stacks/snapshot.h"

enum threads { MAIN_THREADS, OTHER_THREADS, ALL_THREADS };

struct snapshot look_at_ranks(const struct ranks *ranks, enum threads which);
/* Sets `own_work` if a rank has a thread that is the program's own, or keeps copying data. */
void look_for_own_work(struct snapshot *snapshot, const struct ranks *ranks);
