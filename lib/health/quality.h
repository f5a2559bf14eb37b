/* A link that works, but not as well as it should. All of these are warnings. */
#pragma once

#include "lib/health/judgement.h"

/* Speed, PCIe and counters of one port. */
void judge_quality(const struct judgement *judgement, const char *name, json_object *port, bool up);
