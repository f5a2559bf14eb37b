/* mpi-diag health: judges the fabric from this process, with or without a daemon. */
#include "cli/command.h"
#include "cli/health/ports.h"
#include "cli/health/step.h"
#include "lib/health/judge.h"
#include "lib/health/port_history.h"
#include "lib/health/ports_report.h"
#include "lib/health/sample.h"
#include "lib/slurm/fan_out.h"
#include "lib/slurm/nodes.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"
#include "lib/util/installation.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { PROVIDERS_LIMIT_MS = 5000, LONGEST_WATCH = 3600 };

static json_object *daemons_history(void)
{
    AUTO_FREE char *text = file_read(PORT_HISTORY_FILE, SMALL_FILE_LIMIT);
    AUTO_JSON json_object *history = object_parse(text);
    return port_history_is_valid(history) ? json_object_get(history) : port_history_new();
}

static json_object *sample_and_judge(const struct config *config, json_object *history,
                                     struct findings *findings)
{
    json_object *sample = sample_take(config, SAMPLE_LIMIT_MS);
    findings_clear(findings);
    health_judge(&(struct judgement){config, history, time(NULL), findings}, sample);
    return sample;
}

static void put_providers(json_object *report)
{
    AUTO_FREE char *output = NULL;
    setenv("IPATH_NO_BACKTRACE", "1", 1);
    AUTO_FREE char *helper = installed(FABRIC_HELPER);
    struct child_work work = {.argv = (const char *[]){helper, "providers", NULL}};
    if (child_run(&work, deadline_in(PROVIDERS_LIMIT_MS), &output) != CHILD_SUCCEEDED)
        return;
    AUTO_STRINGS struct strings names = strings_split(output, "\n");
    put_strings(report, "providers", &names);
}

static void show(json_object *report, const struct findings *findings, const char *node,
                 bool asked_libfabric)
{
    AUTO_STRINGS struct strings providers = field_strings(report, "providers");
    AUTO_FREE char *list = strings_join(&providers, ", ");
    if (node)
        say("%-10s%s", "node", node);
    say("%-10s%s%s", "health", field_text(report, "verdict"),
        array_length(field(report, "ports")) ? "" : " (no fabric ports)");
    show_ports(field(report, "ports"));
    if (asked_libfabric && !field(report, "providers"))
        say("%-10s%s", "libfabric", "could not be asked for its providers");
    else if (asked_libfabric)
        say("%-10s%s", "libfabric", providers.count ? list : "has no usable provider");
    findings_print(stdout, findings, (struct render_style){.info = true, .evidence = true});
}

static struct strings options_for_nodes(const char *config_path, int seconds, bool no_providers)
{
    struct strings options = {0};
    AUTO_FREE char *path = config_path ? realpath(config_path, NULL) : NULL;
    if (config_path)
        strings_take(&options, text_format("--config=%s", path ? path : config_path));
    if (seconds)
        strings_take(&options, text_format("--watch=%d", seconds));
    if (no_providers)
        strings_add(&options, "--no-providers");
    return options;
}

int command_health(char **argv)
{
    const char *json = NULL;
    const char *sysfs = NULL;
    const char *config_path = NULL;
    const char *watch = NULL;
    const char *no_providers = NULL;
    const char *answer = NULL;
    const struct command_option options[] = {
        {"sysfs", "DIR", "judge only DIR, in place of /sys", &sysfs},
        {"config", "FILE", "take the site's expectations from FILE", &config_path},
        {"watch", "SECONDS", "sample twice, to see whether error counters rise", &watch},
        {"no-providers", NULL, "do not ask libfabric, which takes 0.3 s to load", &no_providers},
        {"json", NULL, "report as JSON", &json},
        {"answer", NULL, NULL, &answer},
        {0}};
    command_parse(argv, (struct command_syntax){"",
                                                "Checks this node's fabric ports. Exits with 0 if "
                                                "they are healthy,\n1 for a warning, 2 for a fault "
                                                "and 3 if it cannot tell.",
                                                0, 0, options, HEALTH_UNKNOWN});
    int seconds = command_number("watch", watch, 1, LONGEST_WATCH, 0);
    CLEANUP(config_clear) struct config config;
    bool knows_expectations = true;
    /* Another machine's tree is not held to this node's expectations. */
    if (sysfs && !config_path)
        config_defaults(&config);
    else
        knows_expectations = command_load_config(&config, config_path);
    if (sysfs)
        text_replace(&config.sysfs, text_copy(sysfs));
    if (access(config.sysfs, X_OK) < 0)
        command_fail("%s: %m", config.sysfs);

    /* In a step, the first task speaks for all, and each still exits with its node's verdict. */
    AUTO_STRINGS struct strings nodes =
        json || answer || sysfs ? (struct strings){0} : health_step_nodes();
    AUTO_STRINGS struct strings passed_on = options_for_nodes(config_path, seconds, no_providers);
    enum health_verdict own = HEALTH_UNKNOWN;
    if (nodes.count && text_to_count(getenv("SLURM_PROCID"), 0) == 0 &&
        health_step_show(&nodes, config.slurm_bin, &passed_on, seconds, &own))
        return own;

    AUTO_FINDINGS struct findings findings = {0};
    AUTO_JSON json_object *history = sysfs ? port_history_new() : daemons_history();
    if (seconds) {
        json_object_put(sample_and_judge(&config, history, &findings));
        sleep_ms(seconds * 1000);
    }
    AUTO_JSON json_object *sample = sample_and_judge(&config, history, &findings);
    AUTO_FREE char *node = node_own_name();
    if (!sysfs)
        findings_place(&findings, node);
    AUTO_JSON json_object *report = report_new(&findings);
    enum health_verdict verdict = health_verdict_of(&findings);
    if (verdict == HEALTH_HEALTHY && !knows_expectations)
        verdict = HEALTH_UNKNOWN;
    put_text(report, "verdict", health_verdict_name(verdict));
    put(report, "ports", ports_report(sample));
    if (nodes.count)
        return verdict;
    if (!sysfs && !no_providers)
        put_providers(report);
    if (answer)
        fan_out_answer(report);
    else if (json)
        puts(object_pretty(report));
    else
        show(report, &findings, sysfs ? NULL : node, !sysfs && !no_providers);
    return verdict;
}
