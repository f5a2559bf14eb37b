#include "spank/stepd/hostid_mount.h"

#include "lib/util/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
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

static bool write_id(uint32_t id)
{
    if (mkdir(LAYER, 0755) < 0 || chmod(LAYER, 0755) < 0)
        return false;
    AUTO_CLOSE int file = open(LAYER "/hostid", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    return file >= 0 && fchmod(file, 0444) == 0 &&
           descriptor_write(file, (const char *)&id, sizeof id);
}

/* An overlay is read-only, may go stale, and shows nothing that is mounted below it. */
static bool needs_original(const char *path, const struct strings *mount_points)
{
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISLNK(status.st_mode) &&
           (!S_ISREG(status.st_mode) || status.st_uid != 0 ||
            (status.st_mode & (S_IWGRP | S_IWOTH)) || strings_contain(mount_points, path));
}

/* Only root's own files at the top of /etc are left to the overlay. */
static bool carry_over_originals(void)
{
    AUTO_STRINGS struct strings mount_points = {0};
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table)
        return false;
    for (const struct mntent *entry = NULL; (entry = getmntent(table));)
        if (text_starts(entry->mnt_dir, "/etc/"))
            strings_add(&mount_points, entry->mnt_dir);
    endmntent(table);
    DIR *listing = opendir("/etc");
    bool carried = listing != NULL;
    for (const struct dirent *entry = NULL; carried && (entry = readdir(listing));) {
        AUTO_FREE char *target = text_format(MERGED "/%s", entry->d_name);
        const char *path = target + strlen(SCRATCH);
        if (!list_has(".,..,hostid", entry->d_name) && needs_original(path, &mount_points))
            carried = mount(path, target, NULL, MS_BIND | MS_REC, NULL) == 0 || errno == ENOENT;
    }
    if (listing)
        closedir(listing);
    return carried;
}

bool hostid_file_exists(void)
{
    struct stat existing;
    return lstat("/etc/hostid", &existing) == 0 && S_ISREG(existing.st_mode);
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

char *hostid_mount(uint32_t id)
{
    /* As slaves, the task's mounts still follow the node's, which automounters need. */
    if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0 ||
        mount("mpi-diag", SCRATCH, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") < 0)
        return text_format("cannot make a mount namespace: %m");
    char *failure = show_id(id) ? NULL : text_format("cannot mount /etc/hostid: %m");
    umount2(SCRATCH, MNT_DETACH);
    return failure;
}
