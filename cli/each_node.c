#include "cli/each_node.h"

#include "lib/report/ids.h"
#include "lib/slurm/fan_out.h"
#include "lib/slurm/nodes.h"

#include <stdlib.h>

enum { NODES_LIMIT_MS = 45000, OPTIONS_LIMIT = 4 };

struct strings step_nodes(void)
{
    struct strings nodes = {0};
    if (!getenv("SLURM_JOB_ID") || text_to_count(getenv("SLURM_STEP_ID"), -1) < 0 ||
        !nodes_expand(&nodes, getenv("SLURM_STEP_NODELIST")))
        strings_clear(&nodes);
    return nodes;
}

void ask_each_node(const struct strings *nodes, struct node_question question,
                   struct findings *findings)
{
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    const char *command[OPTIONS_LIMIT + 4] = {self, question.command, "--answer"};
    for (size_t i = 0; i < question.options.count && i < OPTIONS_LIMIT; i++)
        command[3 + i] = question.options.items[i];
    struct strings silent = {0};
    fan_out_run(&(struct fan_out){question.slurm_bin, getenv("SLURM_JOB_ID"), NULL, nodes, command,
                                  NODES_LIMIT_MS + question.more_seconds * 1000, question.take,
                                  question.context},
                &silent);
    if (!silent.count)
        return;
    struct finding *finding =
        finding_add(findings, ID_NO_REPORT, SEVERITY_WARNING, "no answer came from here");
    finding_remedy(finding, "Log in there, and run: mpi-diag %s", question.command);
    finding->nodes = silent;
}
