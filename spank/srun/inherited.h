/* What a command has from an enclosing step that runs under mpi-diag. */
#pragma once

/* Lets that step's agent know that its script does use srun. */
void inherited_agents_tell(void);
/* Takes back what mpi-diag set there, which would pass for the user's own choice. */
void inherited_changes_undo(void);
