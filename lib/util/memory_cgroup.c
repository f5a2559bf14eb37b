#include "lib/util/memory_cgroup.h"

#include "lib/util/files.h"

#include <stdlib.h>
#include <string.h>

/* v1 writes "no limit" as a huge number. */
static const long long UNBOUNDED = 1LL << 60;

char *memory_cgroup_of(const char *mount_point, const char *membership)
{
    AUTO_STRINGS struct strings lines = strings_split(membership, "\n");
    char *folder = NULL;
    EACH_STRING (line, &lines) {
        char *path = *line;
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        bool is_v1 = list_has(controllers, "memory");
        if (!path || !strstr(path, "/step_") || strstr(path, "..") || (!is_v1 && *controllers) ||
            (folder && !is_v1))
            continue;
        const char *task = strstr(path, "/task_");
        text_replace(&folder,
                     text_format("%s%s%.*s", mount_point, is_v1 ? "/memory" : "",
                                 (int)(task ? (size_t)(task - path) : strlen(path)), path));
    }
    return folder;
}

static int64_t bytes_in(const char *folder, const char *v2_name, const char *v1_name)
{
    AUTO_FREE char *v2 = file_value("%s/%s", folder, v2_name);
    AUTO_FREE char *v1 = v2 ? NULL : file_value("%s/%s", folder, v1_name);
    long long bytes = 0;
    text_to_number(v2 ? v2 : v1, 0, UNBOUNDED, &bytes);
    return bytes;
}

static int kills_in(const char *folder, const char *pattern)
{
    AUTO_STRINGS struct strings files = files_matching(folder, pattern);
    int kills = 0;
    EACH_STRING (path, &files) {
        AUTO_FREE char *text = file_value("%s", *path);
        long long sum = kills + text_figure(text, "oom_kill ");
        kills = sum < COUNT_LIMIT ? (int)sum : COUNT_LIMIT;
    }
    return kills;
}

struct memory_record memory_cgroup_read(const char *folder)
{
    /* v2's count includes the folders below, and v1's does not. */
    struct memory_record record = {.kills = kills_in(folder, "memory.events") +
                                            kills_in(folder, "memory.oom_control") +
                                            kills_in(folder, "task_*/memory.oom_control")};
    if (!record.kills)
        return record;
    AUTO_FREE char *as_group = file_value("%s/memory.oom.group", folder);
    record.kills_all = text_equal(as_group, "1");
    record.peak = bytes_in(folder, "memory.peak", "memory.max_usage_in_bytes");
    AUTO_FREE char *level = text_copy(folder);
    for (char *slash = NULL; (slash = strrchr(level, '/')); *slash = '\0') {
        int64_t limit = bytes_in(level, "memory.max", "memory.limit_in_bytes");
        if (limit && (!record.limit || limit < record.limit))
            record.limit = limit;
    }
    return record;
}

/* The kernel drops cached files before it kills. v1 gives the sums for all below as total_*. */
static int64_t cached_in(const char *folder)
{
    AUTO_FREE char *figures = file_value("%s/memory.stat", folder);
    int64_t v1 =
        text_figure(figures, "total_active_file ") + text_figure(figures, "total_inactive_file ");
    return v1 ? v1 : text_figure(figures, "active_file ") + text_figure(figures, "inactive_file ");
}

int64_t memory_cgroup_headroom(const char *folder, int64_t ceiling)
{
    AUTO_FREE char *level = text_copy(folder ? folder : "");
    for (char *slash = NULL; (slash = strrchr(level, '/')); *slash = '\0') {
        int64_t limit = bytes_in(level, "memory.max", "memory.limit_in_bytes");
        if (!limit)
            continue;
        int64_t left =
            limit - bytes_in(level, "memory.current", "memory.usage_in_bytes") + cached_in(level);
        ceiling = left < ceiling ? left : ceiling;
    }
    return ceiling > 0 ? ceiling : 0;
}
