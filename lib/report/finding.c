#include "lib/report/finding.h"

#include "lib/slurm/nodes.h"
#include "lib/util/name_index.h"

#include <stdlib.h>
#include <string.h>

enum { TEXT_LIMIT = 2000 };

static const char *const severity_names[] = {"error", "warning", "fixed", "info"};

const char *severity_name(enum severity severity)
{
    return severity_names[severity];
}

static char *safe_text(const char *format, va_list arguments)
{
    AUTO_FREE char *text = text_vformat(format, arguments);
    if (strlen(text) > TEXT_LIMIT)
        memcpy(text + TEXT_LIMIT - 3, "...", 4);
    return text_printable(text);
}

struct finding *finding_add(struct findings *list, const char *id, enum severity severity,
                            const char *summary_format, ...)
{
    struct finding *finding = APPEND(list);
    va_list arguments;
    va_start(arguments, summary_format);
    finding->summary = safe_text(summary_format, arguments);
    va_end(arguments);
    finding->id = text_printable(id);
    finding->severity = severity;
    finding->blame = blame_for_id(id);
    finding->remedy = text_copy("");
    return finding;
}

void finding_evidence(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *line = safe_text(format, arguments);
    va_end(arguments);
    if (finding->evidence.count < EVIDENCE_LIMIT)
        strings_add_once(&finding->evidence, line);
}

void finding_remedy(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_replace(&finding->remedy, safe_text(format, arguments));
    va_end(arguments);
}

void finding_add_nodes(struct finding *finding, const struct strings *nodes)
{
    EACH_STRING (node, nodes)
        strings_add(&finding->nodes, *node);
}

static void finding_clear(struct finding *finding)
{
    free(finding->id);
    free(finding->summary);
    free(finding->remedy);
    free(finding->reason);
    strings_clear(&finding->nodes);
    strings_clear(&finding->evidence);
    ranges_clear(&finding->ranks);
}

void findings_clear(struct findings *list)
{
    EACH_FINDING (finding, list)
        finding_clear(finding);
    free(list->items);
    *list = (struct findings){0};
}

void findings_place(struct findings *list, const char *node)
{
    EACH_FINDING (finding, list)
        if (finding->nodes.count == 0)
            strings_take(&finding->nodes, text_printable(node));
}

void findings_take(struct findings *list, struct findings *from)
{
    EACH_FINDING (finding, from)
        *APPEND(list) = *finding;
    free(from->items);
    *from = (struct findings){0};
}

const struct finding *findings_find(const struct findings *list, const char *id)
{
    EACH_FINDING (finding, list)
        if (text_equal(finding->id, id))
            return finding;
    return NULL;
}

static void absorb(struct finding *finding, struct finding *twin)
{
    finding_add_nodes(finding, &twin->nodes);
    EACH_STRING (line, &twin->evidence)
        if (finding->evidence.count < EVIDENCE_LIMIT)
            strings_add_once(&finding->evidence, *line);
    ranges_merge(&finding->ranks, &twin->ranks);
    finding_clear(twin);
}

void findings_fold(struct findings *list)
{
    struct findings folded = {0};
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_INFO; severity++) {
        CLEANUP(name_index_clear) struct name_index index = {0};
        EACH_FINDING (finding, list) {
            if (finding->severity != severity)
                continue;
            AUTO_FREE char *key =
                text_format("%s\n%s\n%s", finding->id, finding->summary, finding->remedy);
            size_t place = name_index_place(&index, key, folded.count);
            if (place < folded.count)
                absorb(&folded.items[place], finding);
            else
                *APPEND(&folded) = *finding;
        }
    }
    free(list->items);
    *list = folded;
}

static json_object *write_findings(const struct type *type, const void *list)
{
    json_object *array = must(json_object_new_array());
    EACH_FINDING (finding, (const struct findings *)list) {
        json_object *item = push_object(array);
        AUTO_FREE char *nodes = nodes_fold(&finding->nodes);
        AUTO_FREE char *ranks = finding->ranks.count ? ranges_format(&finding->ranks) : NULL;
        put_text(item, "id", finding->id);
        put_text(item, "severity", severity_name(finding->severity));
        put_text(item, "blame", blame_name(finding->blame));
        put_text(item, "nodes", nodes);
        put_text(item, "ranks", ranks);
        put_text(item, "summary", finding->summary);
        put_strings(item, "evidence", &finding->evidence);
        put_text(item, "remedy", finding->remedy);
        if (finding->reason)
            put_text(item, "reason", finding->reason);
        if (finding->has_table)
            put_flag(item, "has_table", true);
    }
    return array;
}

static void read_finding(struct findings *list, json_object *item, enum severity severity)
{
    struct finding *finding =
        finding_add(list, field_text(item, "id"), severity, "%s", field_text(item, "summary"));
    AUTO_FREE char *nodes = text_printable(field_text(item, "nodes"));
    nodes_expand(&finding->nodes, nodes);
    blame_parse(field_text(item, "blame"), &finding->blame);
    if (field_text(item, "reason"))
        finding->reason = text_printable(field_text(item, "reason"));
    finding->has_table = field_flag(item, "has_table");
    ranges_parse(&finding->ranks, field_text(item, "ranks"));
    AUTO_STRINGS struct strings evidence = field_strings(item, "evidence");
    EACH_STRING (line, &evidence)
        finding_evidence(finding, "%s", *line);
    if (field_text(item, "remedy"))
        finding_remedy(finding, "%s", field_text(item, "remedy"));
}

static void read_findings(const struct type *type, void *list, json_object *array)
{
    EACH_JSON (item, array)
        for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_INFO; severity++)
            if (text_equal(field_text(item, "severity"), severity_name(severity)) &&
                field_text(item, "id") && field_text(item, "summary"))
                read_finding(list, item, severity);
}

static void clear_findings(const struct type *type, void *list)
{
    findings_clear(list);
}

const struct type FINDINGS_TYPE = {
    .write = write_findings, .read = read_findings, .clear = clear_findings};

void findings_read(struct findings *list, json_object *object)
{
    read_findings(&FINDINGS_TYPE, list, field(object, "findings"));
}

void findings_copy(struct findings *list, const struct findings *from)
{
    record_copy(&FINDINGS_TYPE, list, from);
}

json_object *report_new(const struct findings *list)
{
    json_object *report = must(json_object_new_object());
    put_number(report, "schema", REPORT_SCHEMA);
    put(report, "findings", write_findings(&FINDINGS_TYPE, list));
    return report;
}
