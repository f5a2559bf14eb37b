/* The file of --mpi-diag-report. It is only ever written as the user. */
#pragma once

#include "lib/util/text.h"

/* Returns NULL, or what is wrong with the name's % patterns. */
char *report_file_problem(const char *pattern);
/* NULL if the pattern is malformed. */
char *report_file_name(const char *pattern, const char *job, const char *step);
/* Whether each step has a file of its own. May be given NULL. */
bool report_file_is_by_step(const char *pattern);
/* Returns NULL, or a line for the user. */
char *report_file_write(const char *pattern, uint32_t job, uint32_t step, const char *content,
                        int limit_ms);
