/* What the step's memory cgroup, v1 or v2, says of its limits and of out-of-memory kills. */
#pragma once

#include "lib/util/text.h"

struct memory_record {
    int kills;
    bool kills_all;      /* the kernel kills every task at once, as under --oom-kill-step */
    int64_t limit, peak; /* in bytes; 0 where unknown */
};

/* The step's folder, from a task's /proc/PID/cgroup; NULL if Slurm gave it none of its own. */
char *memory_cgroup_of(const char *mount_point, const char *membership);
struct memory_record memory_cgroup_read(const char *folder);
/* The bytes that can still be used without an out-of-memory kill, and at most `ceiling`. */
int64_t memory_cgroup_headroom(const char *folder, int64_t ceiling);
