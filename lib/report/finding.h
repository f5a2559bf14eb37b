/* The finding: the one record that every check produces. Its text is always safe to print. */
#pragma once

#include "lib/report/blame.h"
#include "lib/util/ranges.h"
#include "lib/util/record.h"

enum { REPORT_SCHEMA = 1, EVIDENCE_LIMIT = 8 };

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_FIXED, SEVERITY_INFO };

struct finding {
    char *id;
    enum severity severity;
    enum blame blame;
    struct strings nodes;
    struct ranges ranks;
    char *summary;           /* the conclusion; the same words on every node, so that it folds */
    struct strings evidence; /* what was read */
    char *remedy;
    char *reason;   /* of a hang, as an id; or NULL */
    bool has_table; /* its evidence is always shown */
};

struct findings {
    struct finding *items;
    size_t count;
};

#define AUTO_FINDINGS CLEANUP(findings_clear)
#define EACH_FINDING(finding, list) EACH_IN (finding, list)

const char *severity_name(enum severity severity);

/* The pointer is valid until the list next changes. */
struct finding *finding_add(struct findings *list, const char *id, enum severity severity,
                            const char *summary_format, ...) PRINTF_LIKE(4);
void finding_evidence(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_remedy(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);

void finding_add_nodes(struct finding *finding, const struct strings *nodes);

/* Gives the node to each finding that has none. */
void findings_place(struct findings *list, const char *node);
/* Merges findings that differ only in place and evidence, and puts the most severe first. */
void findings_fold(struct findings *list);
/* Moves all of `from` to the end of `list`. */
void findings_take(struct findings *list, struct findings *from);
void findings_copy(struct findings *list, const struct findings *from);
const struct finding *findings_find(const struct findings *list, const char *id);
void findings_clear(struct findings *list);

/* Reading passes over malformed findings, and makes their text safe. */
extern const struct type FINDINGS_TYPE;
/* Appends the object's "findings", passing over malformed ones. */
void findings_read(struct findings *list, json_object *object);
/* A new report: {"schema": 1, "findings": [...]}. */
json_object *report_new(const struct findings *list);
