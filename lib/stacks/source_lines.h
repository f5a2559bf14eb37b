/*
 * Finds source lines in a child process. Debug information can unpack to gigabytes, so the child's
 * memory is bounded, and all of it is given back at once.
 */
#pragma once

#include "lib/util/base.h"

#include <elfutils/libdwfl.h>

struct line_question {
    Dwfl_Module *module;
    Dwarf_Addr address;
    void *asker;
    char *source; /* the answer, as FILE:LINE, or NULL */
};

struct line_questions {
    struct line_question *items;
    size_t count;
};

/* Whether the last search is long enough ago, for what it cost, to search again for no urgent need.
 */
bool source_lines_are_due(void);
void source_lines_find(struct line_questions *questions, int64_t budget);
