#include "lib/history/folder.h"

#include "lib/history/scan.h"
#include "lib/util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OLDER_FILES = 8, FIRST_LINE_LIMIT = 8192 };

/* In a sticky folder above it, such as /tmp, nobody can replace what is root's. */
static bool is_guarded(const char *path, bool is_above)
{
    struct stat status;
    if (lstat(path, &status) < 0 || (status.st_uid != 0 && status.st_uid != geteuid()))
        return false;
    return S_ISLNK(status.st_mode) || !(status.st_mode & (S_IWGRP | S_IWOTH)) ||
           (is_above && (status.st_mode & S_ISVTX));
}

/* NULL, or the first part of the path that someone else could change. */
static char *open_to_others(const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        char *part = must(strndup(path, (size_t)(end - path)));
        if (access(part, F_OK) == 0 && !is_guarded(part, *end))
            return part;
        free(part);
    }
    return NULL;
}

static int open_folder(const char *path, char **problem)
{
    AUTO_FREE char *unsafe = open_to_others(path);
    if (!unsafe)
        mkdir(path, 0755);
    AUTO_FREE char *real = unsafe ? NULL : realpath(path, NULL);
    if (real)
        unsafe = open_to_others(real);
    if (unsafe) {
        *problem = text_format("%s is refused, as others than root can write to %s", path, unsafe);
        return -1;
    }
    int folder = real ? open(real, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (folder < 0)
        *problem = text_format("cannot open %s: %m", path);
    return folder;
}

static char *file_name(const struct history_files *files, int age)
{
    return text_format(age ? "%s.jsonl.%d" : "%s.jsonl", files->name, age);
}

static void remove_expired(int folder, const struct history_files *files, int64_t now)
{
    for (int age = 0; age <= OLDER_FILES; age++) {
        AUTO_FREE char *name = file_name(files, age);
        struct stat status;
        if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime < now - files->keep_seconds)
            unlinkat(folder, name, 0);
    }
}

static void rotate(int folder, const struct history_files *files)
{
    for (int age = OLDER_FILES; age > 0; age--) {
        AUTO_FREE char *newer = file_name(files, age - 1);
        AUTO_FREE char *older = file_name(files, age);
        renameat(folder, newer, folder, older);
    }
}

/* 0 if the file does not start with a record. */
static int64_t first_time(int file)
{
    char line[FIRST_LINE_LIMIT] = "";
    struct scanned scanned;
    if (pread(file, line, sizeof line - 1, 0) < 0)
        return 0;
    line[strcspn(line, "\n")] = '\0';
    return entry_scan(&scanned, line) ? scanned.entry.time : 0;
}

static int open_newest(int folder, const struct history_files *files, struct stat *status)
{
    AUTO_FREE char *name = file_name(files, 0);
    int file = openat(folder, name, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file >= 0 && (fstat(file, status) < 0 || !S_ISREG(status->st_mode))) {
        close_descriptor(&file);
        errno = EINVAL;
    }
    return file;
}

/* Under systemd the daemon cannot give a file away, and relies on the folder's setgid bit. */
static bool share(int folder, const char *name, const struct group *group)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(status.st_mode))
        return true;
    bool is_shared = group && (status.st_gid == group->gr_gid ||
                               fchownat(folder, name, (uid_t)-1, group->gr_gid, 0) == 0);
    mode_t mode = is_shared ? 0640 : 0600;
    bool has_mode = (status.st_mode & ALLPERMS) == mode || fchmodat(folder, name, mode, 0) == 0;
    return is_shared && has_mode;
}

/* Of the older files too, as the site may have changed the group since. Returns a problem. */
static char *set_readers(int folder, const struct history_files *files)
{
    const struct group *group = *files->group ? getgrnam(files->group) : NULL;
    bool is_shared = true;
    for (int age = 0; age <= OLDER_FILES; age++) {
        AUTO_FREE char *name = file_name(files, age);
        is_shared &= share(folder, name, group);
    }
    if (!*files->group || (group && is_shared))
        return NULL;
    return text_format(group ? "only root can read the records: give their folder and its files to "
                               "the group %s, and the folder mode 2750"
                             : "only root can read the records, as there is no group %s",
                       files->group);
}

static bool write_whole(int file, off_t size, const char *lines, size_t length)
{
    char last = '\n';
    bool is_torn = size && pread(file, &last, 1, size - 1) == 1 && last != '\n';
    if ((!is_torn || descriptor_write(file, "\n", 1)) && descriptor_write(file, lines, length) &&
        fdatasync(file) == 0)
        return true;
    int reason = errno;
    if (ftruncate(file, size) == 0)
        errno = reason;
    return false;
}

static char *cannot_write(const struct history_files *files)
{
    const char *hint = errno == EROFS ? "; add it to ReadWritePaths= of mpi-diagd.service" : "";
    return text_format("cannot write to %s: %m%s", files->folder, hint);
}

bool history_append(const struct history_files *files, const char *lines, int64_t now,
                    char **problem)
{
    AUTO_CLOSE int folder = open_folder(files->folder, problem);
    if (folder < 0)
        return false;
    remove_expired(folder, files, now);
    size_t length = strlen(lines);
    if (!length) {
        *problem =
            faccessat(folder, ".", W_OK, 0) == 0 ? set_readers(folder, files) : cannot_write(files);
        return true;
    }
    struct stat status = {0};
    AUTO_CLOSE int file = open_newest(folder, files, &status);
    if (file >= 0 && status.st_size &&
        (status.st_size + (off_t)length > files->most_bytes / (OLDER_FILES + 1) ||
         first_time(file) < now - files->keep_seconds / OLDER_FILES)) {
        close_descriptor(&file);
        rotate(folder, files);
        file = open_newest(folder, files, &status);
    }
    if (file >= 0)
        *problem = set_readers(folder, files);
    if (file >= 0 && write_whole(file, status.st_size, lines, length))
        return true;
    text_replace(problem, cannot_write(files));
    return false;
}
