/* A set of numbers, such as ranks or cores, kept as sorted ranges and written as 0-3,8. */
#pragma once

#include "lib/util/base.h"

struct range {
    uint32_t first, last;
};

struct ranges {
    struct range *items;
    size_t count;
};

#define AUTO_RANGES CLEANUP(ranges_clear)

void ranges_add(struct ranges *set, uint32_t first, uint32_t last);
void ranges_merge(struct ranges *set, const struct ranges *other);
/* One N or N-M, up to `most`. It cuts the text at the dash. */
bool range_parse(struct range *range, char *text, uint32_t most);
/* Adds what the text names. False if any of it is malformed. */
bool ranges_parse(struct ranges *set, const char *text);
struct ranges ranges_without(const struct ranges *set, const struct ranges *other);
uint64_t ranges_size(const struct ranges *set);
char *ranges_format(const struct ranges *set);
void ranges_clear(struct ranges *set);
