/* The error counters that point to a link or an adapter, and not to congestion or a program. */
#pragma once

#include "lib/util/base.h"

struct counter {
    const char *sysfs_class;
    const char *path; /* below the port's folder */
    int64_t ceiling;  /* where it sticks; 0 if it does not */
    int alarming;     /* as a rise within RISE_WINDOW_SECONDS */
    bool counts_flaps;
};

enum { RISE_WINDOW_SECONDS = 600 };

/* Ends with one that has no path. */
extern const struct counter counters[];
/* Slingshot keeps the times of its last flaps, not their number. */
#define NEWEST_RESTART "link_restarts"
