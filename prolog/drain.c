#include "prolog/drain.h"

#include "lib/slurm/command.h"
#include "lib/slurm/nodes.h"
#include "prolog/hook.h"

#include <string.h>

enum { SCONTROL_LIMIT_MS = 5000, REASON_LIMIT = 200 };

void drain_if_ordered(const struct drain_order *order)
{
    const char *fault = order->fault;
    const char *bin = order->slurm_bin;
    if (!fault || !bin)
        return;
    AUTO_FREE char *node = node_own_name();
    AUTO_FREE char *shown = slurm_command_run(
        bin, (const char *[]){"scontrol", "--oneliner", "show", "node", node, NULL},
        SCONTROL_LIMIT_MS);
    AUTO_FREE char *state = scontrol_value(shown, "State");
    AUTO_FREE char *old_reason = scontrol_value(shown, "Reason");
    if (state && (strstr(state, "DRAIN") || strstr(state, "FAIL") || strstr(state, "DOWN")))
        return;
    /* Slurm 24.11 can keep the reason of a node that was resumed. */
    if (old_reason && !text_equal(old_reason, "mpi-diag:")) {
        hook_say("%s has another reason in Slurm, and is not drained for: %s", node, fault);
        return;
    }

    AUTO_FREE char *name = text_format("NodeName=%s", node);
    AUTO_FREE char *reason = text_format("Reason=mpi-diag: %.*s", REASON_LIMIT, fault);
    AUTO_FREE char *done =
        state ? slurm_command_run(
                    bin, (const char *[]){"scontrol", "update", name, "State=DRAIN", reason, NULL},
                    SCONTROL_LIMIT_MS)
              : NULL;
    hook_say("%s %s: %s", done ? "drained" : "scontrol failed to drain", node, fault);
}
