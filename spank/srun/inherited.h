/* Takes back what mpi-diag set for an enclosing step, which would pass for the user's own choice.
 */
#pragma once

void inherited_changes_undo(void);
