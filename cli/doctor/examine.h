/* All that `doctor` looks at on one node. */
#pragma once

#include "lib/report/finding.h"

/* False on a host that is no compute node, and so needs no daemon, hooks or ptrace. */
bool examine_node(struct findings *findings);
