#include "spank/stepd/hostid_mount.h"

#include "lib/hostid/facts.h"
#include "lib/util/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * A scratch file system covers /run for a moment, in this process's namespace alone. That needs
 * no folder on the node, and works when the real /run is full.
 */
#define SCRATCH "/run"
#define LAYER SCRATCH "/mpi-diag-hostid"
#define MERGED SCRATCH "/etc"

enum { MOUNTS_LIMIT = 16 << 20 };

static bool write_id(uint32_t id)
{
    if (mkdir(LAYER, 0755) < 0 || chmod(LAYER, 0755) < 0)
        return false;
    AUTO_CLOSE int file = open(LAYER "/hostid", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    return file >= 0 && fchmod(file, 0444) == 0 &&
           descriptor_write(file, (const char *)&id, sizeof id);
}

/* An overlay is read-only, may go stale, and shows nothing that is mounted below it. */
static bool needs_original(const char *path, const char *mounts)
{
    /* These first, as looking at a mount point could wait for its server. */
    for (const char *at = mounts; (at = strstr(at + 1, path));)
        if (at[-1] == ' ' && at[strlen(path)] == ' ')
            return true;
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISLNK(status.st_mode) &&
           (!S_ISREG(status.st_mode) || status.st_uid != 0 ||
            (status.st_mode & (S_IWGRP | S_IWOTH)));
}

/* Only root's own files at the top of /etc are left to the overlay. No stdio, as after any fork. */
static bool carry_over_originals(void)
{
    AUTO_FREE char *mounts = file_read("/proc/self/mounts", MOUNTS_LIMIT);
    DIR *listing = text_empty(mounts) ? NULL : opendir("/etc");
    bool carried = listing != NULL;
    for (const struct dirent *entry = NULL; carried && (entry = readdir(listing));) {
        char target[sizeof MERGED + 1 + NAME_MAX];
        stpcpy(stpcpy(target, MERGED "/"), entry->d_name);
        const char *path = target + strlen(SCRATCH);
        if (!list_has(".,..,hostid", entry->d_name) && needs_original(path, mounts))
            carried = mount(path, target, NULL, MS_BIND | MS_REC, NULL) == 0 || errno == ENOENT;
    }
    if (listing)
        closedir(listing);
    return carried;
}

static bool show_id(uint32_t id)
{
    if (!write_id(id))
        return false;
    if (hostid_file_exists())
        return mount(LAYER "/hostid", "/etc/hostid", NULL, MS_BIND, NULL) == 0;
    return mkdir(MERGED, 0755) == 0 &&
           mount("mpi-diag", MERGED, "overlay", 0, "lowerdir=" LAYER ":/etc") == 0 &&
           carry_over_originals() && mount(MERGED, "/etc", NULL, MS_MOVE, NULL) == 0;
}

int hostid_mount(uint32_t id)
{
    /* As slaves, the task's mounts still follow the node's, which automounters need. */
    if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0 ||
        mount("mpi-diag", SCRATCH, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") < 0)
        return errno;
    int error = show_id(id) ? 0 : errno;
    umount2(SCRATCH, MNT_DETACH);
    return error;
}
