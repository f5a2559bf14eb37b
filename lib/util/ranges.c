#include "lib/util/ranges.h"

#include "lib/util/text.h"

#include <stdlib.h>
#include <string.h>

void ranges_add(struct ranges *set, uint32_t first, uint32_t last)
{
    /* Numbers mostly come in rising order, so search from the end. */
    size_t after = set->count;
    while (after > 0 && set->items[after - 1].first > (uint64_t)last + 1)
        after--;
    size_t at = after;
    while (at > 0 && (uint64_t)set->items[at - 1].last + 1 >= first) {
        at--;
        first = set->items[at].first < first ? set->items[at].first : first;
        last = set->items[at].last > last ? set->items[at].last : last;
    }
    size_t tail = set->count - after;
    if (at == after)
        (void)APPEND(set);
    memmove(&set->items[at + 1], &set->items[after], tail * sizeof *set->items);
    set->items[at] = (struct range){first, last};
    set->count = at + 1 + tail;
}

void ranges_merge(struct ranges *set, const struct ranges *other)
{
    EACH_IN (range, other)
        ranges_add(set, range->first, range->last);
}

bool range_parse(struct range *range, char *text, uint32_t most)
{
    char *upper = text;
    const char *lower = strsep(&upper, "-");
    long long first = 0;
    long long last = 0;
    if (!text_to_number(lower, 0, most, &first) ||
        !text_to_number(upper ? upper : lower, first, most, &last))
        return false;
    *range = (struct range){(uint32_t)first, (uint32_t)last};
    return true;
}

bool ranges_parse(struct ranges *set, const char *text)
{
    AUTO_STRINGS struct strings pieces = strings_split(text, ",");
    EACH_STRING (piece, &pieces) {
        struct range range;
        if (!range_parse(&range, *piece, UINT32_MAX))
            return false;
        ranges_add(set, range.first, range.last);
    }
    return true;
}

struct ranges ranges_without(const struct ranges *set, const struct ranges *other)
{
    struct ranges rest = {0};
    EACH_IN (range, set) {
        uint64_t next = range->first;
        EACH_IN (hole, other) {
            if (hole->last < next || hole->first > range->last)
                continue;
            if (hole->first > next)
                ranges_add(&rest, (uint32_t)next, hole->first - 1);
            next = (uint64_t)hole->last + 1;
        }
        if (next <= range->last)
            ranges_add(&rest, (uint32_t)next, range->last);
    }
    return rest;
}

uint64_t ranges_size(const struct ranges *set)
{
    uint64_t size = 0;
    EACH_IN (range, set)
        size += (uint64_t)range->last - range->first + 1;
    return size;
}

char *ranges_format(const struct ranges *set)
{
    AUTO_STRINGS struct strings pieces = {0};
    EACH_IN (range, set)
        strings_take(&pieces, range->first == range->last
                                  ? text_format("%u", range->first)
                                  : text_format("%u-%u", range->first, range->last));
    return strings_join(&pieces, ",");
}

void ranges_clear(struct ranges *set)
{
    free(set->items);
    *set = (struct ranges){0};
}
