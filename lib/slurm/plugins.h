/* Other SPANK plugins, as far as they can hide a task's program. Each is known by its file's name.
 */
#pragma once

#include <stdbool.h>

#define PLUGIN_WRAPPING_CALL "spank_prepend_task_argv"

/* It acts only in steps that name a container, which shows in their options. */
bool plugin_is_pyxis(const char *file);
/* Whether it may run any task in a container, or behind another command. */
bool plugin_may_wrap_tasks(const char *file, bool makes_wrapping_call);
/* Whether NAME=VALUE asks for a container, of pyxis or of Slurm itself. */
bool variable_asks_for_container(const char *entry);
