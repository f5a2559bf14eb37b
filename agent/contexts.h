/* Gets a step its HFI contexts: from the daemon's ledger, or else by what the driver has free. */
#pragma once

#include "lib/hfi/use.h"
#include "spank/stepd/step.h"

void hfi_grant_step(struct step *step, struct hfi_use use);
