#include "spank/srun/output.h"

#include "lib/slurm/launchers.h"
#include "lib/util/files.h"
#include "lib/util/process.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Open MPI's mpirun discards the output of the srun that starts its daemons, so its own is used. */
static int mpiruns_stderr(void)
{
    struct stat own;
    struct stat null;
    if (!is_launcher_process(getppid()) || fstat(STDERR_FILENO, &own) < 0 ||
        stat("/dev/null", &null) < 0 || own.st_rdev != null.st_rdev)
        return -1;
    return process_open_stderr(getppid());
}

static int other = -1;

void srun_output_open(void)
{
    other = mpiruns_stderr();
}

void srun_output(const char *text)
{
    if (other >= 0)
        descriptor_write(other, text, strlen(text));
    else
        fputs(text, stderr);
}
