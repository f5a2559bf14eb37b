/* The files that a launch writes its output to, and `explain`'s reading of them. */
#pragma once

#include "lib/messages/output_reading.h"

#include <sys/types.h>

struct outputs {
    struct output {
        char *path;
        int64_t start; /* what lies before is an earlier launch's */
    } * items;
    size_t count;
};

/* The regular file that a process writes to through this descriptor, or NULL. */
char *output_of(pid_t pid, int descriptor);
/* Those of its standard output and error. */
struct strings outputs_of(pid_t pid);
/* All that this process has open for writing. */
struct strings output_files_open(void);
/* What tells this process's standard error from another, even if it is no file; or NULL. */
char *error_stream_name(void);
/* The size of the file behind one of this process's descriptors. */
int64_t output_size(int descriptor);

/* A path that is known already, or NULL, changes nothing. */
void outputs_add(struct outputs *outputs, const char *path, int64_t start);
void outputs_add_all(struct outputs *outputs, const struct strings *paths);
/* This process's standard output and error, from where they end now. */
void outputs_add_own(struct outputs *outputs);
struct strings outputs_paths(const struct outputs *outputs);
/* Empty if it takes too long. Unless `has_failed`, only the files' ends are read. */
struct output_reading outputs_read(const struct outputs *outputs, bool has_failed);
void outputs_clear(struct outputs *outputs);
