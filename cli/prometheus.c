#include "cli/prometheus.h"

#include "lib/health/judge.h"
#include "lib/report/ids.h"

static void describe(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP mpi_diag_%s %s\n# TYPE mpi_diag_%s %s\n", name, help, name,
            text_ends(name, "_total") ? "counter" : "gauge");
}

/* `labels` holds names and values in turn, and ends with NULL. */
static void measure(FILE *out, const char *name, const char *const *labels, double value)
{
    fprintf(out, "mpi_diag_%s", name);
    for (const char *const *label = labels; label && *label; label += 2) {
        AUTO_FREE char *text = text_printable(label[1]);
        fprintf(out, "%s%s=\"", label == labels ? "{" : ",", label[0]);
        for (const char *at = text; *at; at++)
            fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
        fprintf(out, label[2] ? "\"" : "\"}");
    }
    fprintf(out, " %.17g\n", value);
}

static void print_contexts(FILE *out, json_object *units)
{
    static const char *const figures[][3] = {
        {"total", "hfi_contexts", "Contexts that the Omni-Path adapter has."},
        {"free", "hfi_contexts_free", "Contexts that no process has open."},
        {"reserved", "hfi_contexts_reserved", "Contexts in the shares of jobs."},
        {"outside", "hfi_contexts_outside", "Contexts in use that no grant explains."},
    };
    for (size_t i = 0; i < COUNT_OF(figures) && array_length(units); i++) {
        describe(out, figures[i][1], figures[i][2]);
        EACH_JSON (unit, units)
            measure(out, figures[i][1],
                    (const char *[]){"unit", json_object_get_string(field(unit, "unit")), NULL},
                    field_count(unit, figures[i][0]));
    }
}

static void print_ports(FILE *out, json_object *ports)
{
    describe(out, "port_up", "Whether the port's link is up; absent while that is unknown.");
    EACH_JSON (port, ports)
        if (!text_equal(field_text(port, "link"), "unknown"))
            measure(out, "port_up", (const char *[]){"port", field_text(port, "name"), NULL},
                    text_equal(field_text(port, "link"), "up"));
    describe(out, "port_rate_bytes_per_second", "The port's signalling rate.");
    EACH_JSON (port, ports)
        measure(out, "port_rate_bytes_per_second",
                (const char *[]){"port", field_text(port, "name"), NULL},
                field_real(port, "rate", 0) * 1e9 / 8);
    describe(out, "port_errors_total", "The port's error counters, as the driver gives them.");
    EACH_JSON (port, ports) {
        if (!json_object_is_type(field(port, "counters"), json_type_object))
            continue;
        json_object_object_foreach (field(port, "counters"), name, value)
            measure(out, "port_errors_total",
                    (const char *[]){"port", field_text(port, "name"), "name", name, NULL},
                    json_object_get_double(value));
    }
}

/* Each id is always there, so that a rule can tell a mended link from a missing node. */
static void print_findings(FILE *out, json_object *findings)
{
    static const char *const ids[] = {ID_LINK_DOWN,     ID_LINK_FLAPPING, ID_LINK_ERRORS,
                                      ID_LINK_DEGRADED, ID_PCIE_DEGRADED, ID_FABRIC_UNKNOWN};
    describe(out, "findings", "How many findings of that id the last sample of the fabric had.");
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        int count = 0;
        EACH_JSON (finding, findings)
            count += text_equal(field_text(finding, "id"), ids[i]);
        measure(out, "findings", (const char *[]){"id", ids[i], NULL}, count);
    }
}

static void print_history(FILE *out, json_object *history)
{
    describe(out, "history_failing", "Whether the history's folder has a problem.");
    measure(out, "history_failing", NULL, field(history, "problem") != NULL);
    describe(out, "history_records_total", "Records made since the daemon started.");
    measure(out, "history_records_total", NULL, field_real(history, "records", 0));
    describe(out, "history_dropped_total", "Those of them that will not reach the folder.");
    measure(out, "history_dropped_total", NULL, field_real(history, "dropped", 0));
}

void prometheus_print(FILE *out, json_object *status)
{
    json_object *health = field(status, "health");
    describe(out, "up", "Whether mpi-diagd answered.");
    measure(out, "up", NULL, status != NULL);
    if (!status)
        return;
    describe(out, "health", "1 for the fabric's current verdict, and 0 for the others.");
    for (enum health_verdict each = HEALTH_HEALTHY; each <= HEALTH_UNKNOWN; each++)
        measure(out, "health", (const char *[]){"verdict", health_verdict_name(each), NULL},
                text_equal(field_text(health, "verdict"), health_verdict_name(each)));
    describe(out, "health_age_seconds", "The age of the last sample of the fabric.");
    if (field(health, "age"))
        measure(out, "health_age_seconds", NULL, field_real(health, "age", 0));
    print_findings(out, field(status, "findings"));
    describe(out, "drain_braked",
             "Whether this faulty node stays in service because of drain_limit.");
    measure(out, "drain_braked", NULL, field_flag(health, "braked"));
    print_history(out, field(status, "history"));
    print_ports(out, field(health, "ports"));
    print_contexts(out, field(status, "units"));
}
