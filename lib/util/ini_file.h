/* INI files as people save them: any line ending, a byte-order mark, indentation and comments. */
#pragma once

#include "lib/util/base.h"

struct ini_entry {
    const char *section, *key, *value;
    int line;
};

struct ini_reader {
    /* Returns NULL, or what is wrong with the entry. */
    char *(*take)(struct ini_entry entry, void *context);
    void *context;
    bool values_hold_marks; /* so # starts a comment only at the start of a line, and ; after a
                               space */
};

/* Returns NULL, or the first problem, with its file and line. No entry is taken after it. */
char *ini_file_read(const char *path, struct ini_reader reader);
