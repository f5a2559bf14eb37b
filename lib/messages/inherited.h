/* What a command has from an enclosing step or `mpi-diag run`. */
#pragma once

#include "lib/messages/run_orders.h"

/* Lets that step's agent know that its script does launch programs. */
void inherited_agents_tell(void);
/* Takes back what the plugin set there, which would pass for the user's own choice. */
void inherited_changes_undo(void);
/* Takes back what that run set, so that it sees no rank that is started from here. */
void inherited_run_leave(const struct run_orders *run);
