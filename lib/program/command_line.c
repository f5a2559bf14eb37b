#include "lib/program/command_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct wrapper {
    const char *name;
    const char *with_value; /* options that take the next word; NULL: any option hides the rest */
    const char *without_value;
    size_t operands; /* between the options and the program */
} wrappers[] = {
    {"env", NULL, "", 0},
    {"nice", "-n,--adjustment", "", 0},
    {"numactl",
     "-i,-p,-P,-m,-N,-C,-c,-w,--interleave,--preferred,--preferred-many,--membind,--cpunodebind,"
     "--physcpubind,--cpubind,--weighted-interleave",
     "-a,-b,-l,--all,--balancing,--localalloc", 0},
    {"stdbuf", "-i,-o,-e,--input,--output,--error", "", 0},
    {"taskset", "", "-a,-c,--all-tasks,--cpu-list", 1},
    {"time", "-f,-o,--format,--output", "-a,-p,-q,-v,--append,--portability,--quiet,--verbose", 0},
};

static bool is_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) && access(path, X_OK) == 0;
}

char *command_on_path(const char *name, const struct text_map *environment)
{
    const char *path = text_map_get(environment, "PATH");
    AUTO_FREE char *list = text_copy(path ? path : "/bin:/usr/bin");
    for (char *rest = list, *directory = NULL; (directory = strsep(&rest, ":"));) {
        AUTO_FREE char *candidate = text_format("%s/%s", *directory ? directory : ".", name);
        if (is_executable(candidate))
            return text_copy(candidate);
    }
    return NULL;
}

/* Slurm, unlike a shell, also looks in the working directory, and for names like bin/solver. */
static char *locate(const char *name, const struct text_map *environment, bool by_slurm)
{
    bool searched = by_slurm ? *name != '/' && *name != '.' : !strchr(name, '/');
    char *path = searched ? command_on_path(name, environment) : NULL;
    if (!path && (by_slurm || !searched) && access(name, F_OK) == 0)
        path = text_copy(name);
    return path;
}

static const struct wrapper *wrapper_at(const char *path)
{
    for (size_t i = 0; path && i < COUNT_OF(wrappers); i++)
        if (text_equal(path_base(path), wrappers[i].name) &&
            (text_starts(path, "/usr/") || text_starts(path, "/bin/")))
            return &wrappers[i];
    return NULL;
}

/* Whether the option takes no further word, as -v, -n19, -19 and --format=%e do not. */
static bool is_complete(const struct wrapper *wrapper, const char *option)
{
    AUTO_FREE char *letter = text_format("%.2s", option);
    return list_has(wrapper->without_value, option) || list_has(wrapper->with_value, letter) ||
           isdigit((unsigned char)option[1]) || (option[1] == '-' && strchr(option, '='));
}

/* Returns where the wrapped command starts, or the end if that cannot be told. */
static size_t skip_wrapper(struct command_line *line, const struct wrapper *wrapper,
                           const struct strings *argv, size_t at, struct text_map *environment)
{
    for (at++; at < argv->count && argv->items[at][0] == '-'; at++) {
        if (text_equal(argv->items[at], "--")) {
            at++;
            break;
        }
        if (!wrapper->with_value)
            return argv->count;
        if (list_has(wrapper->with_value, argv->items[at]))
            at++;
        else if (!is_complete(wrapper, argv->items[at]))
            return argv->count;
    }
    for (; !wrapper->with_value && at < argv->count && strchr(argv->items[at], '='); at++) {
        AUTO_FREE char *name = text_copy(argv->items[at]);
        char *value = strchr(name, '=');
        *value++ = '\0';
        text_map_set(environment, name, value);
        text_map_set(&line->assignments, name, value);
    }
    return at + wrapper->operands;
}

struct command_line command_line_resolve(const struct strings *argv, struct text_map *environment)
{
    struct command_line line = {.name = text_copy("")};
    for (size_t at = 0; at < argv->count;) {
        text_replace(&line.name, text_copy(argv->items[at]));
        text_replace(&line.path, locate(line.name, environment, at == 0));
        /* The copy's name differs on each node, which would keep their findings apart. */
        if (text_starts(path_base(line.name), "slurm_bcast_"))
            text_replace(&line.name, text_copy("the broadcast program"));
        const struct wrapper *wrapper = wrapper_at(line.path);
        /* A wrapper may search for a bare name in its own way. */
        if (!wrapper && (line.path || at == 0 || strchr(line.name, '/')))
            return line;
        if (!wrapper)
            break;
        at = skip_wrapper(&line, wrapper, argv, at, environment);
    }
    line.doubt = "what its wrapper will run cannot be told";
    return line;
}

void command_line_clear(struct command_line *line)
{
    free(line->name);
    free(line->path);
    text_map_clear(&line->assignments);
}
