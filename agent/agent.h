/* What the parts of the agent share. There is one agent for each node and step, run as the user. */
#pragma once

#include "lib/delivery/outlet.h"
#include "lib/messages/to_agent.h"

struct agent {
    struct agent_orders orders;
    struct outlet outlet;
    bool has_launched;  /* the first launch carries what root found and changed */
    bool daemon_failed; /* it is not waited for again */
};
