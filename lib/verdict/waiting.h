/* Python ranks that stay in MPI_Finalize may have raised an exception, which only their output
 * shows. */
#pragma once

#include "lib/util/ranges.h"
#include "lib/verdict/outputs.h"

struct waiting {
    int readings; /* of the output, for their sake */
    bool is_told;
};

/* Adds a warning, once, if the output shows why. `node` is the first rank's. */
void waiting_judge(struct waiting *waiting, const struct outputs *outputs,
                   const struct ranges *ranks, const char *node, struct findings *findings);
