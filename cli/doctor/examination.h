/* What `doctor` knows of a node while it looks. Each remedy is a line to add or a command to run.
 */
#pragma once

#include "lib/policy/config.h"
#include "lib/report/finding.h"

struct examination {
    struct config config;
    char *slurm_config;     /* as `scontrol show config` prints it; NULL if Slurm does not answer */
    char *plugin_config;    /* the file that plugstack.conf gives the plugin, or NULL */
    struct strings plugins; /* the files that plugstack.conf lists, in order */
    struct findings findings;
};

void examination_clear(struct examination *here);
/* The values of a setting, of which newer releases allow several. */
struct strings slurm_setting(const struct examination *here, const char *key);
