#include "lib/logs/unknown_errors.h"

#include "lib/report/ids.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A word with a digit in it is a number, an address or a node's name, and is left out. */
static char *kind_of(const char *text, const char *node)
{
    char *kind = allocate(strlen(text) + 1);
    for (char *end = kind; *text;) {
        size_t length = 0;
        bool varies = false;
        for (; isalnum((unsigned char)text[length]); length++)
            varies |= isdigit((unsigned char)text[length]) != 0;
        if (node && text_starts(text, node))
            length = strlen(node);
        else if (!varies && !isspace((unsigned char)*text))
            end = mempcpy(end, text, length ? length : 1);
        text += length ? length : 1;
    }
    return kind;
}

static void unknown_error_clear(struct unknown_error *error)
{
    free(error->first.text);
    free(error->node);
}

void unknown_errors_add(struct unknown_errors *errors, struct quote quote, struct origin origin)
{
    AUTO_FREE char *node =
        span_size(origin.node) ? must(strndup(origin.node.start, span_size(origin.node))) : NULL;
    AUTO_FREE char *kind = kind_of(quote.text, node);
    if (!errors->places)
        errors->places = must(json_object_new_object());
    int64_t place = field_number(errors->places, kind, -1);
    errors->lines++;
    if (place >= 0) {
        struct unknown_error *known = &errors->items[place];
        known->lines++;
        if (!text_equal(known->node, node))
            text_replace(&known->node, NULL);
        free(quote.text);
        return;
    }
    if (errors->count < UNKNOWN_ERRORS_LIMIT)
        put_number(errors->places, kind, (int64_t)errors->count);
    if (errors->count > UNKNOWN_ERRORS_LIMIT)
        unknown_error_clear(&errors->items[--errors->count]);
    *APPEND(errors) = (struct unknown_error){quote, 1, text_copy(node)};
}

/* A message that only one node prints stands out, however often it does. */
static int rarest_first(const void *left, const void *right)
{
    const struct unknown_error *a = left;
    const struct unknown_error *b = right;
    uint64_t rarity[] = {a->node && a->lines > 1 ? 1 : a->lines,
                         b->node && b->lines > 1 ? 1 : b->lines};
    if (rarity[0] != rarity[1])
        return rarity[0] < rarity[1] ? -1 : 1;
    return compare_numbers(a->first.order, b->first.order);
}

static void show(struct finding *finding, const char *label, const struct unknown_error *error)
{
    AUTO_FREE char *text = quote_text(&error->first);
    if (error->lines > 1)
        text_append(&text, " (%llu times%s%s)", (unsigned long long)error->lines,
                    error->node ? ", only on " : "", error->node ? error->node : "");
    finding_evidence(finding, "%s%s", label, text);
}

void unknown_errors_report(const struct unknown_errors *errors, struct findings *findings)
{
    if (!errors->count)
        return;
    bool overflowed = errors->count > UNKNOWN_ERRORS_LIMIT;
    struct finding *finding = finding_add(
        findings, ID_UNEXPLAINED, SEVERITY_INFO,
        "no rule knows %llu error-like line%s, of %s%zu kind%s%s",
        (unsigned long long)errors->lines, plural((long long)errors->lines),
        overflowed ? "over " : "", errors->count - overflowed, plural((long long)errors->count),
        errors->count > 1 ? "; here are the first and the rarest" : "");
    show(finding, "first: ", errors->items);
    size_t others = errors->count - 1 - overflowed;
    AUTO_FREE struct unknown_error *sorted = allocate(others * sizeof *sorted);
    memcpy(sorted, errors->items + 1, others * sizeof *sorted);
    qsort(sorted, others, sizeof *sorted, rarest_first);
    for (size_t i = 0; i < others && i < EVIDENCE_LIMIT - 2; i++)
        show(finding, "rare:  ", &sorted[i]);
    if (overflowed)
        show(finding, "last:  ", &errors->items[UNKNOWN_ERRORS_LIMIT]);
}

void unknown_errors_clear(struct unknown_errors *errors)
{
    EACH_IN (error, errors)
        unknown_error_clear(error);
    free(errors->items);
    json_object_put(errors->places);
}
