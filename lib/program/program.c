#include "lib/program/program.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define OPEN_MPI_LIBRARY "libmpi.so.40"

static char *link_program(struct program *program, const struct text_map *environment)
{
    const char *problem = NULL;
    struct elf_file *file = elf_file_open(program->line.path, &problem);
    struct stat status = {0};
    stat(program->line.path, &status);
    /* A library has no loader of its own either. */
    bool is_static = file && !file->interpreter && !file->needed.count;
    program->ignores_preloads = is_static || (status.st_mode & (S_ISUID | S_ISGID));
    if (is_static || (file && file->foreign))
        problem = file->foreign ? "built for another processor" : "statically linked";
    if (problem) {
        elf_file_close(file);
        return text_format("it is %s", problem);
    }
    program->linkage = linkage_resolve(file, environment);
    char *doubt = text_copy(program->linkage.doubt);
    if (doubt)
        linkage_clear(&program->linkage);
    return doubt;
}

struct program program_inspect(const struct strings *argv, struct text_map *environment,
                               const char *may_change)
{
    struct program program = {.line = command_line_resolve(argv, environment)};
    program.is_launcher = is_launcher_name(path_base(program.line.name));
    if (may_change)
        program.unseen = text_format("%s can still change it", may_change);
    else if (program.line.doubt)
        program.unseen = text_copy(program.line.doubt);
    else if (program.line.path)
        program.unseen = link_program(&program, environment);
    if (!program.is_launcher)
        program.mpis = mpis_identify(&program.linkage, environment);
    program.mpi = program.mpis.items;
    return program;
}

struct program program_unread(const struct strings *argv, const char *reason)
{
    const char *name = argv->count ? argv->items[0] : "";
    return (struct program){.line.name = text_copy(name),
                            .unseen = text_copy(reason),
                            .is_launcher = is_launcher_name(path_base(name)),
                            .guessed = true};
}

void program_clear(struct program *program)
{
    command_line_clear(&program->line);
    free(program->unseen);
    mpis_clear(&program->mpis);
    mpis_clear(&program->guesses);
    linkage_clear(&program->linkage);
    linkage_clear(&program->guess_linkage);
}

static bool exports_some(const struct elf_file *file, const char *prefix)
{
    AUTO_STRINGS struct strings names = elf_file_exports_after(file, prefix);
    return names.count > 0;
}

/* Only the C++ bindings have no profiling interface. */
bool is_part_of_mpi(const struct elf_file *file)
{
    return file && text_starts(file->soname, "libmpi") &&
           (exports_some(file, "PMPI_") || exports_some(file, "pmpi") ||
            strstr(file->soname, "cxx") || strstr(file->soname, "++"));
}

bool program_calls_mpi(const struct program *program, const char *function)
{
    EACH_IN (library, &program->linkage)
        if (library->file && elf_file_calls_mpi(library->file, function) &&
            !is_part_of_mpi(library->file))
            return true;
    return false;
}

/* A module or a conda environment shows on PATH, as its programs carry their own run path. */
static struct elf_file *open_mpi_beside(const char *command)
{
    const char *problem = NULL;
    AUTO_FREE char *real = command ? realpath(command, NULL) : NULL;
    AUTO_FREE char *path = real ? text_format("%s/../lib/" OPEN_MPI_LIBRARY, dirname(real)) : NULL;
    return path ? elf_file_open(path, &problem) : NULL;
}

const struct mpi *program_open_mpi(struct program *program, const struct text_map *environment)
{
    if (!program->mpi && !program->guessed) {
        program->guessed = true;
        AUTO_FREE char *tool = command_on_path("ompi_info", environment);
        struct elf_file *file = open_mpi_beside(program->is_launcher ? program->line.path : NULL);
        if (!file)
            file = linkage_search(OPEN_MPI_LIBRARY, NULL, environment);
        bool is_systems =
            !file || text_starts(file->path, "/lib") || text_starts(file->path, "/usr/lib");
        struct elf_file *modules = is_systems ? open_mpi_beside(tool) : NULL;
        if (modules) {
            elf_file_close(file);
            file = modules;
        }
        if (file)
            program->guess_linkage = linkage_resolve(file, environment);
        program->guesses = mpis_identify(&program->guess_linkage, environment);
    }
    const struct mpi *mpi = program->mpi ? program->mpi : program->guesses.items;
    return mpi && mpi->family == FAMILY_OPEN_MPI ? mpi : NULL;
}
