/* Decides on one launch: runs the checks, gets contexts, reports, and says what the tasks must do.
 */
#pragma once

#include "agent/agent.h"
#include "lib/checks/inspection.h"
#include "lib/messages/flat.h"

struct launch {
    struct step_facts facts; /* the orders', with their texts borrowed, and then completed */
    struct plan plan;
    struct inspection found;
    struct decision *decision;
};

struct launch launch_decide(struct agent *agent, const struct question *question);
void launch_clear(struct launch *launch);
void launch_report_missing_keys(struct agent *agent);
