/* The programs that start ranks, and are none themselves. */
#pragma once

#include <stdbool.h>

bool is_launcher_name(const char *name);
