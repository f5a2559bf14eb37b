#include "lib/program/python.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"

#include <string.h>

enum { ASKING_LIMIT_MS = 10000 };

/* Without the first path, which is the current folder here but the script's in the real run. */
static const char FIND_MODULE[] =
    "import sys; sys.path.pop(0); import importlib.util as u; "
    "print(*u.find_spec('mpi4py').submodule_search_locations, sep='\\n')";

static char *interpreter_of(const char *path, const struct text_map *environment)
{
    if (text_starts(path_base(path), "python"))
        return text_copy(path);
    AUTO_FREE char *script = file_read(path, SMALL_FILE_LIMIT);
    if (!text_starts(script, "#!"))
        return NULL;
    script[strcspn(script, "\n")] = '\0';
    AUTO_STRINGS struct strings words = strings_split(script + 2, " \t");
    EACH_STRING (word, &words)
        if (text_starts(path_base(*word), "python"))
            return **word == '/' ? text_copy(*word) : command_on_path(*word, environment);
    return NULL;
}

static struct strings find_extensions(const char *interpreter)
{
    AUTO_FREE char *output = NULL;
    child_run(&(struct child_work){.argv = (const char *[]){interpreter, "-c", FIND_MODULE, NULL}},
              deadline_in(ASKING_LIMIT_MS), &output);
    output[strcspn(output, "\n")] = '\0';
    return *output ? files_matching(output, "MPI.*so") : (struct strings){0};
}

/* One package can have an extension for each kind of MPI, and takes the first whose library loads.
 */
void python_add_mpi4py(struct program *program, const struct text_map *environment)
{
    AUTO_FREE char *interpreter = program->line.path && !program->mpi
                                      ? interpreter_of(program->line.path, environment)
                                      : NULL;
    AUTO_STRINGS struct strings extensions =
        interpreter ? find_extensions(interpreter) : (struct strings){0};
    EACH_STRING (path, &extensions) {
        const char *problem = NULL;
        struct elf_file *file = program->mpi ? NULL : elf_file_open(*path, &problem);
        if (!file)
            continue;
        linkage_clear(&program->linkage);
        mpis_clear(&program->mpis);
        text_replace(&program->unseen, NULL);
        program->linkage = linkage_resolve(file, environment);
        EACH_IN (library, &program->linkage)
            library->opened = true;
        program->mpis = mpis_identify(&program->linkage, environment);
        program->mpi = program->mpis.items;
    }
}
