/* Gets a launch its HFI contexts: from the daemon's ledger, or else by what the driver has free. */
#pragma once

#include "agent/agent.h"
#include "lib/hfi/use.h"

void contexts_grant(struct agent *agent, struct plan *plan, const struct step_facts *facts,
                    struct hfi_use use);
