/* Ranks on a node talk through /dev/shm. When it is full, the only sign may be SIGBUS. */
#include "lib/checks/check.h"

#include <sys/statvfs.h>
#include <unistd.h>

/* Open MPI wants room for a whole segment, of which each rank then touches a part. */
enum { SEGMENT_MIB = 4, MIB_PER_RANK = 1 };

void check_shm_full(struct situation *here)
{
    struct statvfs shm;
    int ranks = here->facts->local_tasks;
    if (ranks < 2 || statvfs("/dev/shm", &shm) < 0)
        return;
    unsigned long long free_mib = (unsigned long long)shm.f_bavail * shm.f_frsize >> 20;
    const char *fault = NULL;
    if (access("/dev/shm", W_OK) < 0)
        fault = "cannot be written to";
    else if (shm.f_files && shm.f_favail < (fsfilcnt_t)ranks)
        fault = "can hold no more files";
    else if (shm.f_blocks && free_mib < SEGMENT_MIB + (unsigned long long)ranks * MIB_PER_RANK)
        fault = "is full or too small";
    if (!fault)
        return;
    struct finding *finding =
        warn(here, "/dev/shm %s, and the ranks on a node talk through it", fault);
    finding_evidence(finding, "%llu MiB and %llu files are free", free_mib,
                     (unsigned long long)shm.f_favail);
    finding_remedy(finding, "Remove your leftover files there; an administrator can clear or "
                            "enlarge it");
}
