/* Under Yama, lets the watchdog read ranks that a script or mpirun will start. */
#pragma once

#include "lib/policy/plan.h"
#include "lib/policy/step_facts.h"

void ptrace_access_allow(struct plan *plan, const struct step_facts *facts);
