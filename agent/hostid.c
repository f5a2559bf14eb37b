#include "agent/hostid.h"

#include "lib/hostid/facts.h"
#include "lib/report/ids.h"

#include <string.h>
#include <unistd.h>

static struct plan found;
static struct hostid_choice choice;

/* The run's own host reports over loopback, which would give an id that all hosts could have. */
static const char *host_of_run(const struct agent *agent)
{
    const char *address = agent->orders.srun.address;
    if (address && !text_starts(address, "127.") && !strchr(address, ':'))
        return address;
    return agent->run.addresses.count ? *agent->run.addresses.items : NULL;
}

/* False if the id does not matter here, or is the plugin's business. */
static bool choose(const struct agent *agent, bool spans_nodes)
{
    const struct policy *policy = &agent->orders.policy;
    if (!agent->run.socket || !policy_checks(policy, ID_DUPLICATE_HOSTID) ||
        (!spans_nodes && !policy->always_hostid))
        return false;
    if (found.policy)
        return true;
    found.policy = policy;
    struct hostid_facts facts = hostid_facts_read(
        (struct hostid_reader){getuid(), getgid(), host_of_run(agent), policy->always_hostid});
    facts.needs_etc = false;
    choice = hostid_decide(&found, &facts, spans_nodes);
    return true;
}

uint32_t hostid_to_give(const struct agent *agent, bool spans_nodes)
{
    return choose(agent, spans_nodes) && choice.replace ? choice.id : 0;
}

const char *hostid_add_to_plan(const struct agent *agent, struct plan *plan, bool spans_nodes)
{
    static char text[sizeof "ffffffff"];
    if (!choose(agent, spans_nodes))
        return NULL;
    plan_add(plan, &found.findings, &found.changes);
    snprintf(text, sizeof text, "%08x", choice.id);
    return choice.comparable ? text : NULL;
}
