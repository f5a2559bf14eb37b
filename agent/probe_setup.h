/* Has a step's tasks load the probe, and tells it where the agent is. */
#pragma once

#include "agent/agent.h"
#include "lib/messages/probe_variables.h"

/* Opens the agent's socket. False if the step gets no probe. */
bool probe_listen(struct agent *agent, const struct step_facts *facts, const struct strings *argv);
void probe_preload(const struct agent *agent, struct plan *plan, const struct step_facts *facts);
