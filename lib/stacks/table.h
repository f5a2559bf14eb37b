/* Groups of ranks as lines for people. */
#pragma once

#include "lib/stacks/groups.h"

/* "solve solver.f90:14" */
char *frame_text(const struct place_frame *frame);
/* An aligned table of at most `most` lines, with up to `callers` frames in each. */
struct strings groups_table(const struct stack_groups *groups, size_t most, size_t callers);
