#include "lib/delivery/step_report.h"

#include "lib/report/ids.h"
#include "lib/slurm/nodes.h"
#include "lib/slurm/step_id.h"

#include <stdlib.h>

enum { CHANGES_SHOWN = 20 };

static void add_change(struct step_report *report, json_object *change, const char *node)
{
    static const char *const keys[] = {"id", "kind", "name", "value", "previous"};
    AUTO_JSON json_object *clean = json_object_new_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *text = field_text(change, keys[i]);
        AUTO_FREE char *printable = text ? text_printable(text) : NULL;
        put_text(clean, keys[i], printable);
    }
    if (field(clean, "id") && field(clean, "name") && field(clean, "value"))
        node_groups_add(&report->changes, object_line(clean), node);
}

void step_report_add(struct step_report *report, json_object *node_report)
{
    AUTO_FREE char *node = text_printable(field_text(node_report, "node"));
    AUTO_FINDINGS struct findings findings = {0};
    findings_read(&findings, node_report);
    findings_place(&findings, node);
    findings_take(&report->unshown, &findings);
    if (!text_equal(field_text(node_report, "type"), "report") ||
        field(report->reporters.places, node))
        return;

    node_groups_add(&report->reporters, node, node);
    report->expected_nodes = larger(report->expected_nodes, field_count(node_report, "node_count"));
    if (!report->node_list && field_text(node_report, "node_list"))
        report->node_list = text_printable(field_text(node_report, "node_list"));
    EACH_JSON (change, field(node_report, "changes"))
        add_change(report, change, node);
    traits_add(&report->traits, node_report, node);
    report->launches |= field_flag(node_report, "launches");
    report->refusing_nodes += field_flag(node_report, "refused");
    report->refused |= report->refusing_nodes > 0;
}

bool step_report_complete(const struct step_report *report)
{
    return (int)report->reporters.count >= report->expected_nodes;
}

void step_report_compare(struct step_report *report)
{
    if (report->compared)
        return;
    report->compared = true;
    AUTO_FINDINGS struct findings findings = {0};
    traits_compare(&report->traits, &findings);
    report->refused |= policy_refuses(report->policy, &findings);
    findings_take(&report->unshown, &findings);
}

void step_report_note_silence(struct step_report *report, enum severity severity)
{
    if (step_report_complete(report))
        return;
    struct finding *finding = finding_add(
        &report->unshown, ID_NO_REPORT, severity,
        "%d of %d nodes sent srun no report, so what mpi-diag found or changed there is unknown",
        report->expected_nodes - (int)report->reporters.count, report->expected_nodes);
    finding_remedy(finding, "If the step did start, either the plugin is not loaded there or the "
                            "nodes cannot connect to this host");
    AUTO_STRINGS struct strings nodes = {0};
    nodes_expand(&nodes, report->node_list);
    EACH_STRING (node, &nodes)
        if (!field(report->reporters.places, *node))
            strings_add(&finding->nodes, *node);
}

static void show_changes(char **text, const struct node_groups *changes)
{
    for (size_t i = 0; i < changes->count && i < CHANGES_SHOWN; i++) {
        AUTO_JSON json_object *change = object_parse(changes->items[i].key);
        AUTO_FREE char *nodes = nodes_fold_briefly(&changes->items[i].nodes);
        const char *previous = field_text(change, "previous");
        text_append(text, "mpi-diag: change [%s] %s: %s=%s%s%s%s\n", field_text(change, "id"),
                    nodes, field_text(change, "name"), field_text(change, "value"),
                    previous ? " (was " : "", previous ? previous : "", previous ? ")" : "");
    }
    if (changes->count > CHANGES_SHOWN)
        text_append(text, "mpi-diag: %zu more changes; the JSON report has them all\n",
                    changes->count - CHANGES_SHOWN);
}

char *step_report_show(struct step_report *report, int width)
{
    bool verbose = report->policy->verbose;
    findings_fold(&report->unshown);
    char *text = findings_render(&report->unshown, (struct render_style){verbose, verbose, width});
    AUTO_FREE char *way_past =
        report->refused ? policy_way_past(report->policy, &report->unshown) : text_copy("");
    text_append(&text, "%s", way_past);
    findings_take(&report->shown, &report->unshown);
    if (verbose && report->compared && !report->changes_shown) {
        report->changes_shown = true;
        show_changes(&text, &report->changes);
    }
    return text;
}

json_object *step_report_json(struct step_report *report)
{
    findings_fold(&report->shown);
    json_object *object = report_new(&report->shown);
    AUTO_FREE char *step = step_id_text(report->step);
    put_number(object, "job", report->job);
    put_text(object, "step", step);
    put_text(object, "nodes", report->node_list ? report->node_list : "");
    put_flag(object, "refused", report->refused);
    json_object *changes = put_array(object, "changes");
    EACH_IN (group, &report->changes) {
        json_object *change = object_parse(group->key);
        AUTO_FREE char *nodes = nodes_fold(&group->nodes);
        put_text(change, "nodes", nodes);
        json_object_array_add(changes, change);
    }
    return object;
}

void step_report_clear(struct step_report *report)
{
    free(report->node_list);
    node_groups_clear(&report->reporters);
    node_groups_clear(&report->changes);
    traits_clear(&report->traits);
    findings_clear(&report->shown);
    findings_clear(&report->unshown);
}
