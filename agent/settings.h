/* Turns a plan's changes into the settings that a task only has to apply. */
#pragma once

#include "lib/messages/flat.h"
#include "lib/policy/plan.h"

/* `inherited` are the changes that the process has had before, which stay listed. */
void settings_write(struct decision *decision, const struct plan *plan,
                    const struct changes *inherited);
void settings_undo(struct decision *decision, const struct changes *changes);
/* Copies a decision for one rank, as the probe does not know its number on the node. */
void settings_for_rank(struct decision *own, const struct decision *shared, int local_rank);
