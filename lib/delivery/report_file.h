/* The file of --mpi-diag-report. It is only ever written as the user. */
#pragma once

#include "lib/util/fields.h"

/* Returns NULL, or what is wrong with the name's % patterns. */
char *report_file_problem(const char *pattern);
/* NULL if the pattern is malformed. */
char *report_file_name(const char *pattern, const char *job, const char *step);
/* Takes the job and step from the report. Returns NULL, or a line for the user. */
char *report_file_write(const char *pattern, json_object *report);
