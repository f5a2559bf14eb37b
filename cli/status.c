/* mpi-diag status: what this node's daemon knows. */
#include "cli/command.h"
#include "cli/health/ports.h"
#include "cli/prometheus.h"
#include "lib/messages/daemon_link.h"
#include "lib/util/files.h"

#include <pwd.h>
#include <time.h>

enum { EXIT_NO_DAEMON = 3, EVENTS_SHOWN = 5 };

static void show_topology(json_object *topology)
{
    if (field(topology, "cores"))
        say("%-10s%s: packages %d, NUMA nodes %d, cores %d, threads %d, PCI devices %d", "topology",
            field_text(topology, "file"), field_count(topology, "packages"),
            field_count(topology, "numa_nodes"), field_count(topology, "cores"),
            field_count(topology, "threads"), field_count(topology, "pci_devices"));
    else
        say("%-10s%s", "topology", "could not be discovered; see the daemon's log");
}

static void show_unit(json_object *unit)
{
    say("hfi1_%-5d%d contexts: %d free, %d reserved, %d in use outside the ledger",
        field_count(unit, "unit"), field_count(unit, "total"), field_count(unit, "free"),
        field_count(unit, "reserved"), field_count(unit, "outside"));
    EACH_JSON (job, field(unit, "jobs")) {
        const struct passwd *user = getpwuid((uid_t)field_number(job, "uid", 0));
        say("%10sjob %lld of %s: %d contexts for %d CPUs", "",
            (long long)field_number(job, "job", 0),
            user ? user->pw_name : json_object_get_string(field(job, "uid")),
            field_count(job, "contexts"), field_count(job, "cpus"));
    }
}

static void show_health(json_object *health)
{
    json_object *events = field(health, "events");
    say("%-10s%s, sampled %.0f s ago", "health", field_text(health, "verdict"),
        field_real(health, "age", 0));
    show_ports(field(health, "ports"));
    size_t count = array_length(events);
    for (size_t i = count > EVENTS_SHOWN ? count - EVENTS_SHOWN : 0; i < count; i++) {
        json_object *event = json_object_array_get_idx(events, i);
        char when[32] = "";
        strftime(when, sizeof when, "%F %T",
                 localtime(&(time_t){field_number(event, "time", 0) & UINT32_MAX}));
        say("%-10s%s %s", "event", when, field_text(event, "text"));
    }
}

static void show(json_object *status)
{
    say("%-10s%s, mpi-diagd %s", "node", field_text(status, "node"), field_text(status, "version"));
    show_topology(field(status, "topology"));
    EACH_JSON (unit, field(status, "units"))
        show_unit(unit);
    if (!array_length(field(status, "units")))
        say("%-10s%s", "contexts", "no Omni-Path adapter");
    show_health(field(status, "health"));
    if (field_flag(field(status, "health"), "braked"))
        say("%-10s%s", "drain", "held back by drain_limit: the fault is probably the fabric's");
    if (field_text(field(status, "history"), "problem"))
        say("%-10s%s", "history", field_text(field(status, "history"), "problem"));
}

static void show_json(json_object *status, const struct findings *findings)
{
    AUTO_JSON json_object *report = report_new(findings);
    if (status) {
        json_object_object_foreach (status, key, value)
            if (!list_has("v,type,findings", key))
                put(report, key, json_object_get(value));
    }
    puts(object_pretty(report));
}

static void save_metrics(const char *path, json_object *status)
{
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    prometheus_print(out, status);
    if (fclose(out) != 0 || !file_replace(path, text, 0644))
        command_fail("cannot write %s: %m", path);
}

int command_status(char **argv)
{
    const char *json = NULL;
    const char *metrics = NULL;
    const char *output = NULL;
    const struct command_option options[] = {
        {"prometheus", NULL, "report as metrics", &metrics},
        {"output", "FILE", "replace FILE with the metrics, even if the daemon is dead", &output},
        {"json", NULL, "report as JSON", &json},
        {0}};
    command_parse(argv,
                  (struct command_syntax){"",
                                          "Shows this node's Omni-Path contexts, health and "
                                          "topology.\nExits with 3 if mpi-diagd does not answer.",
                                          0, 0, options, EXIT_USAGE});
    if (output && !metrics)
        command_fail("--output needs --prometheus");
    AUTO_FINDINGS struct findings findings = {0};
    AUTO_JSON json_object *status = daemon_call(message_new("status"), &findings, NULL);
    findings_read(&findings, status);
    if (status)
        findings_place(&findings, field_text(status, "node"));
    if (output)
        save_metrics(output, status);
    else if (metrics)
        prometheus_print(stdout, status);
    else if (json)
        show_json(status, &findings);
    else if (status)
        show(status);
    if (!json && !metrics)
        findings_print(status ? stdout : stderr, &findings,
                       (struct render_style){.evidence = true});
    return status ? 0 : EXIT_NO_DAEMON;
}
