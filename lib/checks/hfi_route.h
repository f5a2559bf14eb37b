/* How the program would reach an Omni-Path adapter, from which its contexts can be counted. */
#pragma once

#include "lib/checks/check.h"

struct hfi_use hfi_use_of(const struct situation *here);
