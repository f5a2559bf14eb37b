#include "spank/srun/inherited.h"

#include "lib/messages/changes_variable.h"

#include <stdlib.h>

void inherited_changes_undo(void)
{
    AUTO_CHANGES struct changes changes = changes_variable_read(getenv(CHANGES_VARIABLE));
    EACH_IN (change, &changes) {
        const char *given =
            text_equal(change->value, LOCAL_RANK_VALUE) ? getenv("SLURM_LOCALID") : change->value;
        /* What was set again since is the user's. */
        if (!text_equal(getenv(change->name), given))
            continue;
        if (change->previous)
            setenv(change->name, change->previous, 1);
        else
            unsetenv(change->name);
    }
    unsetenv(CHANGES_VARIABLE);
}
