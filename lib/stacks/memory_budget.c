#include "lib/stacks/memory_budget.h"

#include "lib/util/files.h"
#include "lib/util/memory_cgroup.h"

/* The job may be growing meanwhile. */
enum { PARTS_OF_HEADROOM = 4, KIB = 1024 };

int64_t memory_budget(void)
{
    AUTO_FREE char *membership = file_value("/proc/self/cgroup");
    AUTO_FREE char *folder = memory_cgroup_of("/sys/fs/cgroup", membership);
    AUTO_FREE char *node = file_value("/proc/meminfo");
    return memory_cgroup_headroom(folder, text_figure(node, "MemAvailable:") * KIB) /
           PARTS_OF_HEADROOM;
}

struct rlimit memory_budget_impose(int64_t bytes)
{
    struct rlimit before = {0};
    getrlimit(RLIMIT_DATA, &before);
    AUTO_FREE char *status = file_value("/proc/self/status");
    rlim_t most = (rlim_t)(text_figure(status, "VmData:") * KIB + bytes);
    if (most < before.rlim_cur)
        setrlimit(RLIMIT_DATA, &(struct rlimit){most, before.rlim_max});
    return before;
}
