/* The variables that have processes load the probe, and tell it what to do. */
#pragma once

#include "lib/policy/plan.h"

/* The id of the changes that set them. */
#define PROBE_CHANGES "probe"

struct probe_use {
    bool has_agent;
    bool has_new_hostid; /* which containers must mount too */
};

void probe_variables_set(struct plan *plan, struct probe_use use);
/* One more of them. */
void probe_variable_set(struct plan *plan, const char *name, const char *value);
