/* glibc's index of libraries, /etc/ld.so.cache, which no library call can read. */
#pragma once

#include "lib/util/text.h"

/* The paths listed for the name, for any processor, in the loader's order. */
struct strings loader_cache_paths(const char *name);
/* The same, in the content of such a file. */
struct strings loader_cache_search(const char *content, size_t size, const char *name);
