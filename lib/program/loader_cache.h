/* glibc's index of libraries, /etc/ld.so.cache, which no library call can read. */
#pragma once

#include "lib/util/text.h"

/* The paths listed for the name, for any processor, in the loader's order. */
struct strings loader_cache_paths(const char *name);
