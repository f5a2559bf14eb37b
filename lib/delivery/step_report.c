#include "lib/delivery/step_report.h"

#include "lib/messages/flat_layout.h"
#include "lib/report/ids.h"
#include "lib/slurm/nodes.h"
#include "lib/slurm/step_id.h"
#include "lib/util/process.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { CHANGES_SHOWN = 20 };

static void add_change(struct step_report *report, const struct change *change, const char *node)
{
    if (!change->id || !change->name || !change->value)
        return;
    AUTO_JSON json_object *key = record_write(&CHANGE_TYPE, change);
    if (node_groups_add(&report->changed_nodes, object_line(key), node) == report->changes.count)
        *APPEND(&report->changes) =
            (struct change){text_printable(change->id), text_printable_or_null(change->kind),
                            text_printable(change->name), text_printable(change->value),
                            text_printable_or_null(change->previous)};
}

bool step_report_has(const struct step_report *report, const char *node)
{
    return name_index_has(&report->reporters.index, node);
}

static bool was_shown(const struct step_report *report, const struct finding *finding)
{
    EACH_FINDING (shown, &report->shown)
        if (shown->severity == finding->severity && text_equal(shown->id, finding->id) &&
            text_equal(shown->summary, finding->summary))
            return true;
    return false;
}

void step_report_add_later(struct step_report *report, struct findings *findings)
{
    EACH_FINDING (finding, findings) {
        /* A batch script goes on after an error, and may meet it again. */
        bool may_recur = finding->severity == SEVERITY_ERROR && report->step >= STEP_INTERACTIVE;
        bool is_repeat = !may_recur && was_shown(report, finding);
        struct findings *list = is_repeat ? &report->repeats : &report->unshown;
        *APPEND(list) = *finding;
    }
    free(findings->items);
    *findings = (struct findings){0};
}

void step_report_add(struct step_report *report, struct node_report *from_node)
{
    AUTO_FREE char *node = text_printable(from_node->node);
    findings_place(&from_node->findings, node);
    report->would_refuse |= policy_would_refuse(report->policy, &from_node->findings);
    /* A script's name gives way to that of the first program which has an MPI. */
    if (from_node->program && !report->mpi && (from_node->mpi || !report->program)) {
        text_replace(&report->program, text_printable(from_node->program));
        report->mpi = text_printable_or_null(from_node->mpi);
    }
    if (from_node->at_init)
        step_report_add_later(report, &from_node->findings);
    findings_take(&report->unshown, &from_node->findings);
    EACH_IN (change, &from_node->changes)
        add_change(report, change, node);
    report->refused |= from_node->refused;
    if (from_node->at_init && !name_index_has(&report->init_reporters.index, node)) {
        node_groups_add(&report->init_reporters, node, node);
        traits_add(&report->init_traits, from_node, node);
    }
    if (from_node->at_init || step_report_has(report, node))
        return;

    node_groups_add(&report->reporters, node, node);
    report->expected_nodes = larger(report->expected_nodes, from_node->node_count);
    if (!report->node_list)
        report->node_list = text_printable_or_null(from_node->node_list);
    if (from_node->timed_out)
        strings_add(&report->timed_out_nodes, node);
    if (from_node->has_probe)
        strings_add(&report->probed_nodes, node);
    traits_add(&report->traits, from_node, node);
    report->launches |= from_node->launches;
    report->refusing_nodes += from_node->refused;
}

bool step_report_complete(const struct step_report *report)
{
    return (int)report->reporters.count >= report->expected_nodes;
}

/* A variable that only some of a step's nodes have can make its ranks disagree. */
static void compare_timed_out(const struct step_report *report, struct findings *findings)
{
    const struct strings *late = &report->timed_out_nodes;
    for (size_t i = 0; late->count && i < report->changes.count; i++) {
        const struct change *change = &report->changes.items[i];
        const struct strings *others = &report->changed_nodes.items[i].nodes;
        if (!text_equal(change->kind, CHANGE_ENVIRONMENT) || strings_contain(others, *late->items))
            continue;
        AUTO_FREE char *folded = nodes_fold_briefly(others);
        struct finding *finding =
            finding_add(findings, ID_NOT_INSPECTED, SEVERITY_WARNING,
                        "%s=%s was set on %s, but not here", change->name, change->value, folded);
        finding_remedy(finding, "If the step fails, set it yourself");
        finding_add_nodes(finding, late);
    }
}

void step_report_compare(struct step_report *report)
{
    if (report->compared)
        return;
    report->compared = true;
    AUTO_FINDINGS struct findings findings = {0};
    traits_compare(&report->traits, &findings);
    compare_timed_out(report, &findings);
    report->refused |= policy_refuses(report->policy, &findings);
    report->would_refuse |= policy_would_refuse(report->policy, &findings);
    findings_take(&report->unshown, &findings);
}

bool step_report_compare_at_init(struct step_report *report)
{
    if ((int)report->init_reporters.count < report->expected_nodes)
        return false;
    AUTO_FINDINGS struct findings findings = {0};
    if (!report->init_compared)
        traits_compare(&report->init_traits, &findings);
    report->init_compared = true;
    step_report_add_later(report, &findings);
    return true;
}

void step_report_note_unseen(struct step_report *report)
{
    AUTO_STRINGS struct strings nodes = {0};
    EACH_STRING (node, &report->probed_nodes)
        if (!name_index_has(&report->init_reporters.index, *node))
            strings_add(&nodes, *node);
    if (nodes.count && !report->refused)
        finding_add_nodes(
            finding_add(
                &report->unshown, ID_NOT_INSPECTED, SEVERITY_INFO,
                "no program was seen to start MPI here. If one did, it was not checked then: "
                "it is static or in a container, or LD_PRELOAD was set anew"),
            &nodes);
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
        if (!step_report_has(report, *node))
            strings_add(&finding->nodes, *node);
}

void step_report_end(struct step_report *report, struct death first)
{
    report->ended = time(NULL);
    report->exit_status = first.signal ? SHELL_SIGNAL_BASE + first.signal : first.status;
    if (report->refused && report->step != STEP_BATCH && report->step != STEP_RUN)
        report->exit_status = EXIT_REFUSED;
}

static void show_changes(char **text, struct step_report *report)
{
    size_t end = report->changes_shown + CHANGES_SHOWN;
    for (size_t i = report->changes_shown; i < report->changes.count && i < end; i++) {
        const struct change *change = &report->changes.items[i];
        AUTO_FREE char *nodes = nodes_fold_briefly(&report->changed_nodes.items[i].nodes);
        text_append(text, "mpi-diag: %s [%s] %s: %s=%s",
                    text_equal(change->kind, CHANGE_WITHHELD) ? "would change" : "change",
                    change->id, nodes, change->name, change->value);
        text_append(text, change->previous ? " (was %s)\n" : "\n", change->previous);
    }
    if (report->changes.count > end)
        text_append(text, "mpi-diag: %zu more changes; the JSON report has them all\n",
                    report->changes.count - end);
    report->changes_shown = report->changes.count;
}

char *step_report_show(struct step_report *report, int width)
{
    bool verbose = report->policy->verbose;
    findings_fold(&report->unshown);
    if (report->refused)
        policy_show_way_past(report->policy, &report->unshown);
    char *text = findings_render(&report->unshown, (struct render_style){verbose, verbose, width});
    findings_take(&report->shown, &report->unshown);
    if (verbose && report->compared)
        show_changes(&text, report);
    return text;
}

json_object *step_report_json(struct step_report *report)
{
    findings_take(&report->shown, &report->repeats);
    findings_fold(&report->shown);
    json_object *object = report_new(&report->shown);
    AUTO_FREE char *step = step_id_text(report->step);
    put_number(object, "job", report->job);
    put_text(object, "step", step);
    put_text(object, "nodes", report->node_list ? report->node_list : "");
    put_flag(object, "refused", report->refused);
    put_flag(object, "would_refuse", report->would_refuse && !report->refused);
    put_number(object, "uid", getuid());
    put_text(object, "user", report->user);
    put_text(object, "program", report->program);
    put_text(object, "mpi", report->mpi);
    put_number(object, "started", report->started);
    if (report->ended) {
        put_number(object, "ended", report->ended);
        put_number(object, "exit_status", report->exit_status);
    }
    json_object *changes = put_array(object, "changes");
    json_object *withheld = put_array(object, "would_change");
    for (size_t i = 0; i < report->changes.count; i++) {
        json_object *item = push_object(
            text_equal(report->changes.items[i].kind, CHANGE_WITHHELD) ? withheld : changes);
        AUTO_FREE char *nodes = nodes_fold(&report->changed_nodes.items[i].nodes);
        record_put(item, &CHANGE_TYPE, &report->changes.items[i]);
        put_text(item, "nodes", nodes);
    }
    return object;
}

void step_report_clear(struct step_report *report)
{
    free(report->node_list);
    free(report->user);
    free(report->program);
    free(report->mpi);
    node_groups_clear(&report->reporters);
    changes_clear(&report->changes);
    node_groups_clear(&report->changed_nodes);
    strings_clear(&report->timed_out_nodes);
    traits_clear(&report->traits);
    strings_clear(&report->probed_nodes);
    node_groups_clear(&report->init_reporters);
    traits_clear(&report->init_traits);
    findings_clear(&report->repeats);
    findings_clear(&report->shown);
    findings_clear(&report->unshown);
}
