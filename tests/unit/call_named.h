#pragma once

#include "lib/waits/waits.h"

/* The number of a recorded call, by its name without MPI_. */
static inline int call_named(const char *name)
{
    int number = 0;
    while (!text_equal(call_numbered(number)->name, name))
        number++;
    return number;
}
