/* mpi-diag ping: hands its command line to fabric-helper, whose source is in cli/ping. */
#include "cli/command.h"
#include "lib/health/judge.h"
#include "lib/util/installation.h"

#include <stdlib.h>
#include <unistd.h>

int command_ping(char **argv)
{
    setenv("IPATH_NO_BACKTRACE", "1", 1);
    size_t count = 0;
    while (argv[count])
        count++;
    AUTO_FREE char **helper = allocate((count + 2) * sizeof *helper);
    AUTO_FREE char *program = installed(FABRIC_HELPER);
    helper[0] = program;
    for (size_t i = 0; i < count; i++)
        helper[i + 1] = argv[i];
    execv(program, helper);
    fprintf(stderr, "mpi-diag ping: cannot run %s: %m%s\n", program,
            *SLURM_RELEASE ? "" : "; it is built only with the plugin");
    return HEALTH_UNKNOWN;
}
