/* Finds the product's files from the running program's own place, so that they may be moved. */
#pragma once

#include "lib/util/paths.h"

/* Once, in a program that the user runs. `own_file` is its path as configured. */
void installation_locate(const char *own_file);
/* Where a file that paths.h names is now. The caller frees it. */
char *installed(const char *configured);
