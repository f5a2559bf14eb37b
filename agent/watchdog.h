/* Under hang=, looks at this node's ranks at intervals, until the step ends. */
#pragma once

#include "agent/launch.h"
#include "agent/watchdog_state.h"

/* Does nothing if it is on already, or this node has nothing to watch. */
void watchdog_start(struct watchdog *watchdog, struct agent *agent, const struct launch *launch,
                    pid_t task);
/* The milliseconds until its next look. */
int watchdog_due_in(const struct watchdog *watchdog);
/* Looks if that is due, and turns itself off once the step's tasks have ended. */
void watchdog_tend(struct watchdog *watchdog);
void watchdog_clear(struct watchdog *watchdog);
