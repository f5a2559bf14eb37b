/* What the decision on a step's tasks and that on a rank's program have in common. */
#pragma once

#include "agent/agent.h"
#include "lib/checks/inspection.h"
#include "lib/messages/flat.h"

struct launch {
    struct step_facts facts; /* with its texts borrowed */
    struct plan plan;
    struct inspection found;
    bool timed_out;
    struct decision *decision;
};

/* Adds what the checks found to the plan, gets contexts, and decides whether to refuse. */
void launch_decide(struct agent *agent, struct launch *launch);
/* Fills in the rest of the message and delivers it. If it refuses the step, sees that it ends. */
void launch_report(struct agent *agent, struct launch *launch, struct node_report message);
void launch_cancel_step(const struct agent_orders *orders);
void launch_clear(struct launch *launch);
