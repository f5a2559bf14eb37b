/* A made-up machine, for code that asks the kernel or the name service about the real one. */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

/* Zero is a healthy machine throughout. */
struct fake_machine {
    const char *root;           /* a path outside this folder is looked for below it */
    const char *host_addresses; /* of its own name, with spaces between; "" if it has none */
    bool name_service_hangs;
    const char *interfaces; /* NAME=ADDRESS ...; a name that starts with ! is down */
    struct rlimit memlock, open_files;
    struct statvfs shm;
    bool shm_is_read_only;
    int cma_error; /* of process_vm_readv */
    enum { USERFAULTFD_ALLOWED, USERFAULTFD_IN_USER_MODE, USERFAULTFD_DENIED } userfaultfd;
    unsigned long cpus; /* the affinity mask */
};

/* NULL brings back the real one, which must be done before anything is asserted. */
void fake_machine_use(const struct fake_machine *machine);
