#include "lib/program/linkage.h"

#include "lib/program/loader_cache.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LIBRARIES_LIMIT = 2000 };

static const char DEFAULT_PATH[] = "/lib/" LIBRARY_ARCHITECTURE ":/usr/lib/" LIBRARY_ARCHITECTURE
                                   ":/lib64:/usr/lib64:/lib:/usr/lib";

struct search {
    const char *name;
    const struct elf_file *program;
    struct strings tried; /* directories */
    const char *doubt;
};

static struct elf_file *try_path(struct search *search, const char *path)
{
    const char *problem = NULL;
    if (access(path, R_OK) < 0)
        return NULL;
    struct elf_file *file = elf_file_open(path, &problem);
    if (!file)
        search->doubt = "one of its libraries is damaged or stripped of its sections";
    if (file && file->foreign) {
        elf_file_close(file);
        return NULL;
    }
    return file;
}

/* The loader follows links to the program, but not to a library. */
static char *origin_of(const struct search *search, const struct elf_file *file)
{
    AUTO_FREE char *real = file == search->program ? realpath(file->path, NULL) : NULL;
    AUTO_FREE char *path = text_copy(real ? real : file->path);
    return text_copy(dirname(path));
}

static char *expand(struct search *search, const char *pattern, const struct elf_file *owner)
{
    const char *token = strchr(pattern, '$');
    if (!token)
        return text_copy(*pattern ? pattern : ".");
    const char *spelling = text_starts(token, "${") ? "${ORIGIN}" : "$ORIGIN";
    if (!owner || !text_starts(token, spelling) || strchr(token + 1, '$')) {
        search->doubt = "its library path has a $ token that depends on the loader";
        return text_copy(pattern);
    }
    AUTO_FREE char *origin = origin_of(search, owner);
    return text_format("%.*s%s%s", (int)(token - pattern), pattern, origin,
                       token + strlen(spelling));
}

static struct elf_file *try_list(struct search *search, const char *list,
                                 const struct elf_file *owner)
{
    AUTO_FREE char *copy = text_empty(list) ? NULL : text_copy(list);
    struct elf_file *file = NULL;
    for (char *rest = copy, *entry = NULL; !file && (entry = strsep(&rest, ":"));) {
        AUTO_FREE char *directory = expand(search, entry, owner);
        AUTO_FREE char *path = text_format("%s/%s", directory, search->name);
        strings_add(&search->tried, directory);
        file = try_path(search, path);
    }
    return file;
}

/* Unlike a run path, this list may be separated by semicolons too. */
static struct elf_file *try_library_path(struct search *search, const struct text_map *environment,
                                         const struct elf_file *program)
{
    AUTO_FREE char *list = text_copy(text_map_get(environment, "LD_LIBRARY_PATH"));
    for (char *mark = list; mark && (mark = strchr(mark, ';'));)
        *mark = ':';
    return try_list(search, list, program);
}

static struct elf_file *try_system(struct search *search)
{
    AUTO_STRINGS struct strings cached = loader_cache_paths(search->name);
    struct elf_file *file = NULL;
    for (size_t i = 0; !file && i < cached.count; i++)
        file = try_path(search, cached.items[i]);
    return file ? file : try_list(search, DEFAULT_PATH, NULL);
}

/* Which of these the loader tries depends on its version and on the processor. */
static bool is_in_processor_folder(const struct search *search)
{
    static const char *const folders[] = {"glibc-hwcaps/*", "tls", "x86_64", "haswell", "aarch64"};
    EACH_STRING (directory, &search->tried)
        for (size_t i = 0; i < COUNT_OF(folders); i++) {
            AUTO_FREE char *pattern = text_format("%s/%s", folders[i], search->name);
            if (files_exist(*directory, pattern))
                return true;
        }
    return false;
}

static struct elf_file *find(struct search *search, const struct linkage *linkage, size_t asker,
                             const struct text_map *environment)
{
    const struct elf_file *owner = linkage->items[asker].file;
    if (strchr(search->name, '/')) {
        AUTO_FREE char *path = expand(search, search->name, owner);
        return try_path(search, path);
    }
    struct elf_file *file = NULL;
    for (size_t at = asker; !owner->runpath && !file; at = linkage->items[at].needed_by) {
        const struct elf_file *ancestor = linkage->items[at].file;
        file = ancestor->runpath ? NULL : try_list(search, ancestor->rpath, ancestor);
        if (at == 0)
            break;
    }
    if (!file)
        file = try_library_path(search, environment, linkage->items->file);
    if (!file)
        file = try_list(search, owner->runpath, owner);
    return file ? file : try_system(search);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool is_loaded(const struct linkage *linkage, const char *name)
{
    EACH_IN (library, linkage)
        if (text_equal(library->name, name) ||
            (library->file && text_equal(library->file->soname, name)))
            return true;
    return false;
}

static void load(struct linkage *linkage, const char *name, size_t asker, bool preloaded,
                 const struct text_map *environment)
{
    if (is_loaded(linkage, name))
        return;
    struct search search = {.name = name, .program = linkage->items->file};
    struct elf_file *file = find(&search, linkage, asker, environment);
    if (!file && is_in_processor_folder(&search))
        search.doubt = "one of its libraries depends on the processor";
    /* A site's preload, such as XALT's with its $LIB, must not hide every program. */
    if (search.doubt && !linkage->doubt && !preloaded)
        linkage->doubt = search.doubt;
    strings_clear(&search.tried);
    const struct elf_file *namesake =
        file && file->soname ? linkage_find(linkage, file->soname) : NULL;
    /* The loader goes on without a preload that it cannot find, and loads no file twice. */
    if ((!file && preloaded) || (namesake && is_same_file(namesake->path, file->path)))
        elf_file_close(file);
    else
        *APPEND(linkage) = (struct library){text_copy(name), file, asker, preloaded, false};
}

static const char *loader_doubt(const struct elf_file *program, const struct text_map *environment)
{
    const char *problem = NULL;
    struct stat status;
    struct elf_file *self = elf_file_open("/proc/self/exe", &problem);
    bool other_loader = program->interpreter && access(program->interpreter, F_OK) == 0 && self &&
                        self->interpreter && !is_same_file(self->interpreter, program->interpreter);
    elf_file_close(self);
    if (other_loader)
        return "it brings a loader of its own";
    if (stat(program->path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)))
        return "it changes its user or group when it starts";
    return text_empty(text_map_get(environment, "LD_AUDIT"))
               ? NULL
               : "LD_AUDIT can redirect its libraries";
}

struct linkage linkage_resolve(struct elf_file *program, const struct text_map *environment)
{
    struct linkage linkage = {.doubt = loader_doubt(program, environment)};
    *APPEND(&linkage) = (struct library){.name = text_copy(program->path), .file = program};
    AUTO_FREE char *system_preloads = file_read("/etc/ld.so.preload", SMALL_FILE_LIMIT);
    const char *const lists[] = {text_map_get(environment, "LD_PRELOAD"), system_preloads};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        AUTO_STRINGS struct strings preloads = strings_split(lists[i], ": \n");
        EACH_STRING (name, &preloads)
            load(&linkage, *name, 0, true, environment);
    }
    for (size_t i = 0; i < linkage.count && linkage.count < LIBRARIES_LIMIT; i++) {
        const struct elf_file *file = linkage.items[i].file;
        for (size_t n = 0; file && n < file->needed.count; n++)
            load(&linkage, file->needed.items[n], i, false, environment);
    }
    return linkage;
}

struct elf_file *linkage_search(const char *name, const struct elf_file *caller,
                                const struct text_map *environment)
{
    struct search search = {.name = name};
    if (strchr(name, '/'))
        return try_path(&search, name);
    struct elf_file *file =
        caller && !caller->runpath ? try_list(&search, caller->rpath, caller) : NULL;
    if (!file)
        file = try_library_path(&search, environment, NULL);
    if (!file && caller)
        file = try_list(&search, caller->runpath, caller);
    if (!file)
        file = try_system(&search);
    strings_clear(&search.tried);
    return file;
}

const struct elf_file *linkage_find(const struct linkage *linkage, const char *name_start)
{
    EACH_IN (library, linkage)
        if (library->file && (text_starts(path_base(library->name), name_start) ||
                              text_starts(library->file->soname, name_start)))
            return library->file;
    return NULL;
}

void linkage_clear(struct linkage *linkage)
{
    EACH_IN (library, linkage) {
        free(library->name);
        elf_file_close(library->file);
    }
    free(linkage->items);
    *linkage = (struct linkage){0};
}
