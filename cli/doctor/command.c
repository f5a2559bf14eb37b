/* mpi-diag doctor: whether mpi-diag is set up rightly, here or on each node of a step. */
#include "cli/command.h"
#include "cli/doctor/examine.h"
#include "cli/each_node.h"
#include "lib/health/judge.h"
#include "lib/slurm/fan_out.h"
#include "lib/slurm/nodes.h"

#include <stdlib.h>

static void take_answer(json_object *answer, void *findings)
{
    findings_read(findings, answer);
    findings_place(findings, field_text(answer, "node"));
}

/* PMIx may be the very thing that is broken, so the nodes are asked through a step of their own. */
static void examine_step(const struct strings *nodes, struct findings *findings)
{
    CLEANUP(config_clear) struct config config;
    free(config_load(&config, NULL));
    ask_each_node(nodes,
                  (struct node_question){config.slurm_bin, "doctor", .take = take_answer,
                                         .context = findings},
                  findings);
}

static void show(const struct findings *findings, const struct strings *nodes, bool runs_tasks)
{
    AUTO_FREE char *folded = nodes_fold_briefly(nodes);
    findings_print(stdout, findings, (struct render_style){.info = true});
    if (health_verdict_of(findings) == HEALTH_HEALTHY)
        say("mpi-diag is set up rightly on %s", folded);
    if (!runs_tasks)
        say("This is no compute node. Check those with: srun -N NODES mpi-diag doctor");
}

int command_doctor(char **argv)
{
    const char *json = NULL;
    const char *answer = NULL;
    const struct command_option options[] = {
        {"json", NULL, "report as JSON", &json}, {"answer", NULL, NULL, &answer}, {0}};
    command_parse(
        argv, (struct command_syntax){
                  "",
                  "Checks how mpi-diag is set up here or, under srun, on each of the "
                  "step's nodes.\nExits with 0 if all is well, 1 for a warning and 2 for a fault.",
                  0, 0, options, HEALTH_UNKNOWN});
    AUTO_FINDINGS struct findings findings = {0};
    AUTO_STRINGS struct strings nodes = answer ? (struct strings){0} : step_nodes();
    if (nodes.count && text_to_count(getenv("SLURM_PROCID"), 0) > 0)
        return 0;
    bool runs_tasks = true;
    if (nodes.count > 1) {
        examine_step(&nodes, &findings);
    } else {
        strings_clear(&nodes);
        strings_take(&nodes, node_own_name());
        runs_tasks = examine_node(&findings);
        findings_place(&findings, *nodes.items);
    }
    findings_fold(&findings);
    AUTO_JSON json_object *report = report_new(&findings);
    AUTO_FREE char *folded = nodes_fold(&nodes);
    put_text(report, "nodes", folded);
    if (answer)
        fan_out_answer(report);
    else if (json)
        puts(object_pretty(report));
    else
        show(&findings, &nodes, runs_tasks);
    return health_verdict_of(&findings);
}
