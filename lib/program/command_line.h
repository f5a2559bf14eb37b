/* From a task's command line to the file that will really run. */
#pragma once

#include "lib/util/text_map.h"

struct command_line {
    char *name;                  /* as typed, behind any wrappers */
    char *path;                  /* NULL if there is no such program */
    const char *doubt;           /* why the program cannot be told, or NULL */
    struct text_map assignments; /* by `env`, which mpi-diag cannot undo */
};

/* Adds what `env` assigns to the environment. */
struct command_line command_line_resolve(const struct strings *argv, struct text_map *environment);
/* The first executable file of that name on PATH, or NULL. */
char *command_on_path(const char *name, const struct text_map *environment);
void command_line_clear(struct command_line *line);
