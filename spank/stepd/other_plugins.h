/* Which of the site's other SPANK plugins can still alter a task after the launch checks. */
#pragma once

/* Each reads like "the plugin spank_pyxis.so", or is NULL. */
struct other_plugins {
    char *may_wrap; /* runs the task in a container, or behind another command */
    char *may_set_variables;
};

struct other_plugins other_plugins_find(void);
