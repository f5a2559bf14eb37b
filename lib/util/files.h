/* Small files, whole. Failures return NULL or false, with errno set. */
#pragma once

#include "lib/util/text.h"

#include <sys/types.h>

enum { SMALL_FILE_LIMIT = 1 << 20 };

/* Regular files only, so that a FIFO or a device cannot stall the caller. */
char *file_read(const char *path, size_t limit);
/* The trimmed content of a one-value file, such as those of /sys and /proc. */
char *file_value(const char *path_format, ...) PRINTF_LIKE(1);
/* Where a symbolic link leads. */
char *link_target(const char *path);
char *descriptor_read(int descriptor, size_t limit);
bool descriptor_write(int descriptor, const char *data, size_t size);
/* Readers see the old content or the new, never a mixture. */
bool file_replace(const char *path, const char *content, mode_t mode);
/* The paths that match a glob pattern, sorted. `directory` is taken literally. */
struct strings files_matching(const char *directory, const char *pattern);
bool files_exist(const char *directory, const char *pattern);
