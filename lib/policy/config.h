/* The site's configuration. docs/configuration.md describes each key. */
#pragma once

#include "lib/util/base.h"

struct config {
    /* [launch] */
    bool everyone, probe, always_hostid;
    char *remedies, *memory_kinds;
    /* [hfi] */
    int ranks_per_context;
    char *exclude_btl;
    /* [health] */
    bool drain;
    char *ports, *interfaces, *ignore;
    int interval, rate, interface_rate, pcie_speed, pcie_width;
    /* [paths] */
    char *sysfs, *slurm_bin;
};

/*
 * `path` NULL means the default file, which need not exist. Returns NULL, or a message that names
 * the file and line; the configuration then holds the defaults.
 */
char *config_load(struct config *config, const char *path);
void config_defaults(struct config *config);
void config_clear(struct config *config);
