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

static void oddity_clear(struct oddity *oddity)
{
    free(oddity->first.text);
    free(oddity->node);
}

void oddities_add(struct oddities *oddities, struct quote quote, struct origin origin)
{
    AUTO_FREE char *node =
        span_size(origin.node) ? must(strndup(origin.node.start, span_size(origin.node))) : NULL;
    AUTO_FREE char *kind = kind_of(quote.text, node);
    if (!oddities->places)
        oddities->places = must(json_object_new_object());
    int64_t place = field_number(oddities->places, kind, -1);
    oddities->lines++;
    if (place >= 0) {
        struct oddity *known = &oddities->items[place];
        known->lines++;
        if (!text_equal(known->node, node))
            text_replace(&known->node, NULL);
        free(quote.text);
        return;
    }
    if (oddities->count < ODDITIES_LIMIT)
        put_number(oddities->places, kind, (int64_t)oddities->count);
    if (oddities->count > ODDITIES_LIMIT)
        oddity_clear(&oddities->items[--oddities->count]);
    *APPEND(oddities) = (struct oddity){quote, 1, text_copy(node)};
}

/* A message that only one node prints stands out, however often it does. */
static int rarest_first(const void *left, const void *right)
{
    const struct oddity *a = left;
    const struct oddity *b = right;
    uint64_t rarity[] = {a->node && a->lines > 1 ? 1 : a->lines,
                         b->node && b->lines > 1 ? 1 : b->lines};
    if (rarity[0] != rarity[1])
        return rarity[0] < rarity[1] ? -1 : 1;
    return compare_numbers(a->first.order, b->first.order);
}

static void show(struct finding *finding, const char *label, const struct oddity *oddity)
{
    AUTO_FREE char *text = quote_text(&oddity->first);
    if (oddity->lines > 1)
        text_append(&text, " (%llu times%s%s)", (unsigned long long)oddity->lines,
                    oddity->node ? ", only on " : "", oddity->node ? oddity->node : "");
    finding_evidence(finding, "%s%s", label, text);
}

void oddities_report(const struct oddities *oddities, struct findings *findings)
{
    if (!oddities->count)
        return;
    bool overflowed = oddities->count > ODDITIES_LIMIT;
    struct finding *finding = finding_add(
        findings, ID_UNEXPLAINED, SEVERITY_INFO,
        "no rule knows %llu error-like line%s, of %s%zu kind%s%s",
        (unsigned long long)oddities->lines, plural((long long)oddities->lines),
        overflowed ? "over " : "", oddities->count - overflowed, plural((long long)oddities->count),
        oddities->count > 1 ? "; here are the first and the rarest" : "");
    show(finding, "first: ", oddities->items);
    size_t others = oddities->count - 1 - overflowed;
    AUTO_FREE struct oddity *sorted = allocate(others * sizeof *sorted);
    memcpy(sorted, oddities->items + 1, others * sizeof *sorted);
    qsort(sorted, others, sizeof *sorted, rarest_first);
    for (size_t i = 0; i < others && i < EVIDENCE_LIMIT - 2; i++)
        show(finding, "rare:  ", &sorted[i]);
    if (overflowed)
        show(finding, "last:  ", &oddities->items[ODDITIES_LIMIT]);
}

void oddities_clear(struct oddities *oddities)
{
    EACH_IN (oddity, oddities)
        oddity_clear(oddity);
    free(oddities->items);
    json_object_put(oddities->places);
}
