#include "spank/srun/output.h"

#include "lib/util/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * Shares the position too. In a file that was only opened again, mpirun's next lines overwrite
 * ours, unless it appends as a batch job does. This takes Linux 5.6 and leave to trace the process.
 */
static int share_descriptor(pid_t pid, int number)
{
#ifdef SYS_pidfd_getfd
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, pid, 0);
    return (int)syscall(SYS_pidfd_getfd, process, number, 0);
#else
    return -1;
#endif
}

/* Open MPI's mpirun discards the output of the srun that starts its daemons, so its own is used. */
static int mpiruns_stderr(void)
{
    struct stat own;
    struct stat null;
    AUTO_FREE char *parent = file_value("/proc/%d/comm", getppid());
    AUTO_FREE char *path = text_format("/proc/%d/fd/2", getppid());
    bool is_mpirun = text_starts(parent, "mpirun") || text_starts(parent, "mpiexec") ||
                     list_has("orterun,prterun,prte", parent);
    if (!is_mpirun || fstat(STDERR_FILENO, &own) < 0 || stat("/dev/null", &null) < 0 ||
        own.st_rdev != null.st_rdev)
        return -1;
    int shared = share_descriptor(getppid(), STDERR_FILENO);
    return shared >= 0 ? shared
                       : open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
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
