/* What `doctor` looks at on one node. Each finding's remedy is a line to add or a command to run.
 */
#pragma once

#include "lib/policy/config.h"
#include "lib/report/finding.h"

struct examination {
    struct config config;
    char *slurm_config;  /* as `scontrol show config` prints it; NULL if Slurm does not answer */
    char *plugin_config; /* the file that plugstack.conf gives the plugin, or NULL */
    struct findings findings;
};

/* All of it. False on a host that is no compute node, and so needs no daemon, hooks or ptrace. */
bool examine_node(struct findings *findings);

void examine_plugin(struct examination *here);
void examine_pmix(struct examination *here);
void examine_hooks(struct examination *here);
/* The values of a setting, of which newer releases allow several. */
struct strings slurm_setting(const struct examination *here, const char *key);
