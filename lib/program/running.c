#include "lib/program/running.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_folder_of(pid_t pid, const char *link)
{
    AUTO_FREE char *path = text_format("/proc/%d/%s", pid, link);
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

enum view running_enter_view(pid_t pid)
{
    AUTO_CLOSE int root = open_folder_of(pid, "root");
    AUTO_CLOSE int folder = open_folder_of(pid, "cwd");
    struct stat theirs;
    struct stat ours;
    if (fstat(root, &theirs) < 0 || stat("/", &ours) < 0)
        return VIEW_DENIED;
    bool is_own = theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
    /* A user namespace of its own gives a process leave to change its root, and nothing else. */
    if (!is_own && (unshare(CLONE_NEWUSER) < 0 || fchdir(root) < 0 || chroot(".") < 0))
        return VIEW_DENIED;
    if (fchdir(folder) < 0)
        return VIEW_DENIED;
    return is_own ? VIEW_OWN : VIEW_CONTAINER;
}

/* The first file that is linked to this one; the list's end if it was preloaded or opened. */
static size_t first_to_need(const struct linkage *linkage, const struct elf_file *file)
{
    EACH_IN (library, linkage)
        if (strings_contain(&library->file->needed, file->soname) ||
            strings_contain(&library->file->needed, path_base(file->path)) ||
            strings_contain(&library->file->needed, file->path))
            return (size_t)(library - linkage->items);
    return linkage->count;
}

static void add_library(struct linkage *linkage, const char *path, const char *preloads)
{
    const char *problem = NULL;
    struct elf_file *file = strchr(path, '/') ? elf_file_open(path, &problem) : NULL;
    if (!file)
        return;
    size_t asker = first_to_need(linkage, file);
    bool is_linked = asker < linkage->count;
    bool preloaded = !is_linked && preloads && strstr(preloads, path_base(path));
    bool opened = is_linked ? linkage->items[asker].opened : !preloaded;
    *APPEND(linkage) =
        (struct library){text_copy(path), file, is_linked ? asker : 0, preloaded, opened};
}

struct program running_program(const char *name, const char *path, char *const *files,
                               const struct text_map *environment)
{
    struct program program = {.line = {.name = text_copy(name), .path = text_copy(path)}};
    const char *problem = NULL;
    struct elf_file *file = elf_file_open(path, &problem);
    if (!file || !*files) {
        program.unseen = text_format("it is %s", problem ? problem : "not known");
        elf_file_close(file);
        return program;
    }
    *APPEND(&program.linkage) = (struct library){.name = text_copy(path), .file = file};
    for (files++; *files; files++)
        add_library(&program.linkage, *files, text_map_get(environment, "LD_PRELOAD"));
    program.mpis = mpis_identify(&program.linkage, environment);
    program.mpi = program.mpis.items;
    return program;
}
