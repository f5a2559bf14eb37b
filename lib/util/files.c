#include "lib/util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *descriptor_read(int descriptor, size_t limit)
{
    size_t capacity = 4096;
    size_t length = 0;
    char *content = allocate(capacity + 1);
    for (;;) {
        ssize_t got = read(descriptor, content + length, capacity - length);
        if (got == 0) {
            content[length] = '\0';
            return content;
        }
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0 || (length += (size_t)got) > limit) {
            int reason = got < 0 ? errno : EFBIG;
            free(content);
            errno = reason;
            return NULL;
        }
        if (length == capacity)
            content = must(realloc(content, (capacity *= 2) + 1));
    }
}

bool descriptor_write(int descriptor, const char *data, size_t size)
{
    while (size > 0) {
        ssize_t written = write(descriptor, data, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            data += written;
            size -= (size_t)written;
        }
    }
    return true;
}

char *file_read(const char *path, size_t limit)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    if (file < 0 || fstat(file, &status) < 0)
        return NULL;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return NULL;
    }
    return descriptor_read(file, limit);
}

char *file_value(const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    AUTO_FREE char *path = text_vformat(path_format, arguments);
    va_end(arguments);
    AUTO_FREE char *content = file_read(path, SMALL_FILE_LIMIT);
    return content ? text_copy(text_trim(content)) : NULL;
}

char *link_target(const char *path)
{
    char target[PATH_MAX] = "";
    return readlink(path, target, sizeof target - 1) > 0 ? text_copy(target) : NULL;
}

bool file_replace(const char *path, const char *content, mode_t mode)
{
    AUTO_FREE char *draft = text_format("%s.new", path);
    unlink(draft);
    AUTO_CLOSE int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return false;
    if (fchmod(file, mode) == 0 && descriptor_write(file, content, strlen(content)) &&
        rename(draft, path) == 0)
        return true;
    int reason = errno;
    unlink(draft);
    errno = reason;
    return false;
}

struct strings files_matching(const char *directory, const char *pattern)
{
    AUTO_FREE char *full = allocate(2 * strlen(directory) + strlen(pattern) + 2);
    char *end = full;
    for (const char *at = directory; *at; at++) {
        if (strchr("*?[\\", *at))
            *end++ = '\\';
        *end++ = *at;
    }
    stpcpy(stpcpy(end, "/"), pattern);

    struct strings paths = {0};
    glob_t found = {0};
    if (glob(full, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            strings_add(&paths, found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

bool files_exist(const char *directory, const char *pattern)
{
    AUTO_STRINGS struct strings paths = files_matching(directory, pattern);
    return paths.count > 0;
}
