#include "lib/verdict/outputs.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"
#include "lib/util/installation.h"
#include "lib/util/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READING_LIMIT_MS = 2500, OUTPUTS_LIMIT = 16 };

/* It must not wait for a file's server, which could be the fault. */
static struct statx cached_status(const char *link)
{
    struct statx status = {0};
    statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_SIZE, &status);
    return status;
}

char *output_of(pid_t pid, int descriptor)
{
    AUTO_FREE char *link = process_descriptor(pid, descriptor);
    struct stat mode = {0};
    AUTO_FREE char *path = link_target(link);
    /* The link's own mode tells how the file was opened. */
    if (!path || lstat(link, &mode) < 0 || !(mode.st_mode & S_IWUSR) ||
        !S_ISREG(cached_status(link).stx_mode))
        return NULL;
    return text_ends(path, " (deleted)") ? NULL : text_copy(path);
}

struct strings outputs_of(pid_t pid)
{
    struct strings paths = {0};
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        AUTO_FREE char *path = output_of(pid, descriptor);
        if (path)
            strings_add_once(&paths, path);
    }
    return paths;
}

struct strings output_files_open(void)
{
    struct strings paths = {0};
    AUTO_STRINGS struct strings links = files_matching("/proc/self/fd", "*");
    EACH_STRING (link, &links) {
        char *path = output_of(getpid(), text_to_count(path_base(*link), -1));
        if (path)
            strings_take(&paths, path);
    }
    return paths;
}

char *error_stream_name(void)
{
    return link_target("/proc/self/fd/2");
}

int64_t output_size(int descriptor)
{
    AUTO_FREE char *link = text_format("/proc/self/fd/%d", descriptor);
    return (int64_t)cached_status(link).stx_size;
}

void outputs_add(struct outputs *outputs, const char *path, int64_t start)
{
    EACH_IN (output, outputs)
        if (text_equal(output->path, path))
            return;
    if (text_starts(path, "/") && outputs->count < OUTPUTS_LIMIT)
        *APPEND(outputs) = (struct output){text_copy(path), start};
}

void outputs_add_all(struct outputs *outputs, const struct strings *paths)
{
    EACH_STRING (path, paths)
        outputs_add(outputs, *path, 0);
}

void outputs_add_own(struct outputs *outputs)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        AUTO_FREE char *path = output_of(getpid(), descriptor);
        outputs_add(outputs, path, output_size(descriptor));
    }
}

struct strings outputs_paths(const struct outputs *outputs)
{
    struct strings paths = {0};
    EACH_IN (output, outputs)
        strings_add(&paths, output->path);
    return paths;
}

struct output_reading outputs_read(const struct outputs *outputs, bool has_failed)
{
    AUTO_STRINGS struct strings words = {0};
    AUTO_FREE char *command = installed(COMMAND_FILE);
    const char *argv[OUTPUTS_LIMIT + 4] = {
        command, "explain", has_failed ? "--" FOR_VERDICT "=failed" : "--" FOR_VERDICT "=runs"};
    EACH_IN (output, outputs) {
        strings_take(&words, text_format("%lld:%s", (long long)output->start, output->path));
        argv[2 + words.count] = words.items[words.count - 1];
    }
    AUTO_FREE char *text = NULL;
    if (outputs->count)
        child_run(&(struct child_work){.argv = argv, .outlasts_sigterm = true},
                  deadline_in(READING_LIMIT_MS), &text);
    AUTO_JSON json_object *json = object_parse(text);
    return output_reading_read(json);
}

void outputs_clear(struct outputs *outputs)
{
    EACH_IN (output, outputs)
        free(output->path);
    free(outputs->items);
    *outputs = (struct outputs){0};
}
