/*
 * All that the plugin does as root starts here. Root only gathers what Slurm and the node say, and
 * makes the two fixes that need it. The agent, which runs as the user, decides on the launch.
 */
#pragma once

#include "spank/shared_page.h"

#include <slurm/spank.h>

/* In the order that SPANK calls them. */
void step_register_options(spank_t spank);
void step_begin(spank_t spank, const char *config_path);
void step_before_tasks(void);
/* In each task after the fork, before it gives up root. */
void step_in_task_as_root(void);
void step_task_exited(spank_t spank);
void step_end(void);

/* NULL where mpi-diag is off. */
struct shared_page *step_shared_page(void);
