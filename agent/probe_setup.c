#include "agent/probe_setup.h"

#include "lib/messages/agent_socket.h"
#include "lib/slurm/step_id.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"

#include <unistd.h>

/* In `srun env LD_PRELOAD=... program`, the checks before exec are the only ones. */
static bool replaces_preloads(const struct strings *argv)
{
    EACH_STRING (word, argv)
        if (text_starts(*word, "LD_PRELOAD=") && text_equal(path_base(*argv->items), "env"))
            return true;
    return false;
}

bool probe_listen(struct agent *agent, const struct step_facts *facts, const struct strings *argv)
{
    const struct agent_orders *orders = &agent->orders;
    /* A container that Slurm or a plugin sets up would not have the file. */
    if (agent->listener < 0 && orders->socket && !facts->in_container && !replaces_preloads(argv) &&
        access(PROBE_FILE, R_OK) == 0)
        agent->listener = agent_socket_listen(orders->socket);
    return agent->listener >= 0;
}

static bool yama_restricts_ptrace(void)
{
    AUTO_FREE char *scope = file_value("/proc/sys/kernel/yama/ptrace_scope");
    return text_equal(scope, "1");
}

void probe_preload(const struct agent *agent, struct plan *plan, const struct step_facts *facts)
{
    const struct agent_orders *orders = &agent->orders;
    bool watches = orders->policy.hang_seconds;
    /* With no agent to ask, it only lets the watchdog in. */
    if (agent->listener < 0 && !(watches && !facts->may_change && yama_restricts_ptrace()))
        return;
    probe_variables_set(plan, (struct probe_use){agent->listener >= 0, facts->new_hostid != NULL});
    AUTO_FREE char *nearness =
        text_format("%u", orders->step >= STEP_INTERACTIVE ? 1 : orders->step + 2);
    if (agent->listener >= 0)
        probe_variable_set(plan, orders->socket, nearness);
}
