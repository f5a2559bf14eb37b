#include "lib/history/entry.h"

#include "lib/util/process.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const struct type FINDING_TYPE =
    RECORD(entry_finding, MEMBER(entry_finding, id), MEMBER(entry_finding, severity),
           MEMBER(entry_finding, blame));
static const struct type LIST_TYPE = LIST_OF(FINDING_TYPE);
static const struct type FAILURE_TYPE =
    OPTIONAL_RECORD(entry_failure, MEMBER(entry_failure, rank), MEMBER(entry_failure, signal),
                    MEMBER(entry_failure, status));
static const struct type REPORTED_TYPE =
    RECORD(reported, MEMBER(reported, user), MEMBER(reported, account), MEMBER(reported, partition),
           MEMBER(reported, nodes), MEMBER(reported, program), MEMBER(reported, mpi),
           MEMBER_OF(reported, findings, LIST_TYPE), MEMBER(reported, changed),
           MEMBER(reported, would_change), MEMBER_OF(reported, refused, MARK_TYPE),
           MEMBER_OF(reported, would_refuse, MARK_TYPE), MEMBER_OF(reported, crash, FAILURE_TYPE));
const struct type ENTRY_TYPE = RECORD(
    entry, MEMBER(entry, schema), MEMBER(entry, time), MEMBER(entry, by), MEMBER(entry, node),
    MEMBER(entry, job), MEMBER(entry, step), MEMBER(entry, uid), MEMBER(entry, node_count),
    MEMBER(entry, seconds), MEMBER(entry, end), MEMBER_OF(entry, failure, FAILURE_TYPE),
    MEMBER_OF(entry, findings, LIST_TYPE), MEMBER_OF(entry, reported, REPORTED_TYPE));

void entry_clear(struct entry *entry)
{
    record_clear(&ENTRY_TYPE, entry);
}

static bool has_finding(const struct entry_findings *list, const char *id, const char *severity)
{
    EACH_IN (finding, list)
        if (text_equal(finding->id, id) && text_equal(finding->severity, severity))
            return true;
    return false;
}

/* The last place is kept for an error, as the verdict comes after any number of warnings. */
static void add_finding(struct entry_findings *list, const char *id, const char *severity,
                        const char *blame)
{
    size_t room = ENTRY_LIST_LIMIT - !text_equal(severity, severity_name(SEVERITY_ERROR));
    if (id && severity && list->count < room && !has_finding(list, id, severity))
        *APPEND(list) =
            (struct entry_finding){text_copy(id), text_copy(severity), text_copy(blame)};
}

void entry_add_findings(struct entry_findings *list, const struct findings *findings)
{
    EACH_FINDING (finding, findings)
        if (finding->severity != SEVERITY_INFO)
            add_finding(list, finding->id, severity_name(finding->severity),
                        blame_name(finding->blame));
}

static const char *end_of(struct entry_failure failure)
{
    int number = failure.signal ? failure.signal : failure.status - SHELL_SIGNAL_BASE;
    if (!failure.present)
        return END_OK;
    if (number == SIGKILL || number == SIGTERM || number == SIGINT)
        return END_KILLED;
    return failure.signal ? END_CRASH : END_EXIT;
}

void entry_set_end(struct entry *entry, struct entry_failure failure)
{
    entry->failure = failure;
    text_replace(&entry->end, text_copy(end_of(failure)));
}

static void add_ids(struct strings *list, const struct strings *more)
{
    EACH_STRING (id, more)
        if (list->count < ENTRY_LIST_LIMIT)
            strings_add_once(list, *id);
}

void entry_add_report(struct entry *entry, const struct reported *later)
{
    struct reported *reported = &entry->reported;
    /* A script's name gives way to that of the first program which has an MPI. */
    if (later->program && !reported->mpi && (later->mpi || !reported->program)) {
        text_replace(&reported->program, text_copy(later->program));
        reported->mpi = text_copy(later->mpi);
    }
    EACH_IN (finding, &later->findings)
        if (!has_finding(&entry->findings, finding->id, finding->severity))
            add_finding(&reported->findings, finding->id, finding->severity, finding->blame);
    add_ids(&reported->changed, &later->changed);
    add_ids(&reported->would_change, &later->would_change);
    reported->refused |= later->refused;
    reported->would_refuse |= later->would_refuse;
    if (!reported->crash.present)
        reported->crash = later->crash;
}

/* With no quote, backslash or brace in its texts, no part of a torn line can pass for a record. */
static void make_text_safe(char *text, size_t limit)
{
    for (size_t i = 0; text && text[i]; i++) {
        if (i == limit) {
            text[i] = '\0';
            return;
        }
        if (text[i] < ' ' || text[i] > '~' || strchr("\"\\{}", text[i]))
            text[i] = '?';
    }
}

static void make_ids_safe(struct strings *ids)
{
    while (ids->count > ENTRY_LIST_LIMIT)
        free(ids->items[--ids->count]);
    EACH_STRING (id, ids)
        make_text_safe(*id, ENTRY_NAME_LIMIT);
}

static void make_findings_safe(struct entry_findings *list)
{
    enum { WORD_LIMIT = 8 };
    while (list->count > ENTRY_LIST_LIMIT)
        record_clear(&FINDING_TYPE, &list->items[--list->count]);
    EACH_IN (finding, list) {
        make_text_safe(finding->id, ENTRY_NAME_LIMIT);
        make_text_safe(finding->severity, WORD_LIMIT);
        make_text_safe(finding->blame, WORD_LIMIT);
    }
}

void entry_make_safe(struct entry *entry)
{
    struct reported *reported = &entry->reported;
    char *names[] = {entry->by,         entry->node,         entry->step,
                     entry->end,        reported->user,      reported->account,
                     reported->program, reported->partition, reported->mpi};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        make_text_safe(names[i], ENTRY_NAME_LIMIT);
    /* Half a list would mislead, and each node has a record of its own. */
    if (reported->nodes && strlen(reported->nodes) > ENTRY_NODES_LIMIT)
        text_replace(&reported->nodes, NULL);
    make_text_safe(reported->nodes, ENTRY_NODES_LIMIT);
    make_findings_safe(&entry->findings);
    make_findings_safe(&reported->findings);
    make_ids_safe(&reported->changed);
    make_ids_safe(&reported->would_change);
}

static void drop_empty_lists(json_object *object, const struct type *type)
{
    for (const struct member *member = type->members; member->type; member++)
        if (member->type->item && !array_length(field(object, member->key)))
            json_object_object_del(object, member->key);
}

char *entry_line(struct entry *entry)
{
    entry->schema = HISTORY_SCHEMA;
    entry_make_safe(entry);
    AUTO_JSON json_object *json = record_write(&ENTRY_TYPE, entry);
    drop_empty_lists(json, &ENTRY_TYPE);
    drop_empty_lists(field(json, "reported"), &REPORTED_TYPE);
    return text_copy(object_line(json));
}

const struct entry_finding *entry_first_error(const struct entry_findings *list)
{
    EACH_IN (finding, list)
        if (finding->id && text_equal(finding->severity, severity_name(SEVERITY_ERROR)))
            return finding;
    return NULL;
}

bool entry_is_roots(const struct entry *entry)
{
    return text_equal(entry->by, BY_ROOT);
}

bool entry_ended_badly(const struct entry *entry)
{
    return entry->end && !text_equal(entry->end, END_OK);
}
