/* Turns a plan's changes into the settings that a task only has to apply. */
#pragma once

#include "lib/messages/flat.h"
#include "lib/policy/plan.h"

void settings_write(struct decision *decision, const struct plan *plan);
