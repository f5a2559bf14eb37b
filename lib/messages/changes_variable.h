/*
 * The variable that lists what mpi-diag set in a task's environment. A step that is started from
 * inside takes those settings back, as they would pass for the user's own choice.
 */
#pragma once

#include "lib/policy/plan.h"

/* NULL if no variable is changed. */
char *changes_variable_write(const struct changes *changes);
/* One change for each variable, with its last value and the one before mpi-diag's first. */
struct changes changes_variable_read(const char *text);
