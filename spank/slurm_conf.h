/* The slurm.conf that the hosting Slurm program has parsed. */
#pragma once

#include <slurm/slurm.h>

/*
 * Every release from 20.11 on exports this, and a plugin loads only in the release whose header
 * gave it the layout. Weak, so that the plugin would load even if it were gone.
 */
extern slurm_conf_t slurm_conf __attribute__((weak, visibility("default")));
