/* A program as it really is, in a process that is about to start MPI. */
#pragma once

#include "lib/program/program.h"

#include <sys/types.h>

enum view { VIEW_OWN, VIEW_CONTAINER, VIEW_DENIED };

/*
 * Has this process see files as that one does: from its folder and, in a container, below its root.
 * That cannot be undone, so it is for a child.
 */
enum view running_enter_view(pid_t pid);
/* `files` are those that the loader has mapped, in order; the program's own is the first. */
struct program running_program(const char *name, const char *path, char *const *files,
                               const struct text_map *environment);
