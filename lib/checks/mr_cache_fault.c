/* libfabric's memory registration cache is told to use a monitor that is not available. */
#include "lib/checks/check.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Lets an ordinary user have one for faults in user space, on kernels from 5.11. */
enum { USER_MODE_ONLY = 1 };

static bool has_userfaultfd(void)
{
    AUTO_CLOSE int plain = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
    AUTO_CLOSE int limited = (int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY);
    return plain >= 0 || limited >= 0;
}

void check_mr_cache_fault(struct situation *here)
{
    const char *monitor = variable(here, "FI_MR_CACHE_MONITOR");
    const char *fault = NULL;
    if (text_empty(monitor) || !mpi_uses(here->mpi, here->environment, "ofi"))
        return;
    if (list_has("userfaultfd,uffd", monitor))
        fault = has_userfaultfd() ? NULL : "needs userfaultfd, which the kernel denies";
    else if (text_equal(monitor, "kdreg2"))
        fault = access("/dev/kdreg2", F_OK) == 0 ? NULL : "needs /dev/kdreg2, which is absent";
    else if (!list_has("memhooks,disabled,import", monitor))
        fault = "is no monitor, and libfabric ignores it";
    if (fault)
        finding_remedy(warn(here, "FI_MR_CACHE_MONITOR=%s %s", monitor, fault),
                       "Use FI_MR_CACHE_MONITOR=memhooks");
}
