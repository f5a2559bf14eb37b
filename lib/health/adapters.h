/* The node's Omni-Path adapters, for those who have no daemon to ask. */
#pragma once

#include "lib/hfi/units.h"
#include "lib/policy/config.h"

struct hfi_units adapters_read(const struct config *config);
