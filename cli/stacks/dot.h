/* The merged call tree, for Graphviz. */
#pragma once

#include "lib/stacks/groups.h"

void dot_print(const struct stack_groups *groups);
