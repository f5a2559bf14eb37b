/* A regular expression that cannot take unbounded time: one that is too slow stops matching. */
#pragma once

#include "lib/util/text.h"

/* A part of a longer text. `start` is NULL where there is none. */
struct span {
    const char *start, *end;
};

static inline size_t span_size(struct span span)
{
    return (size_t)(span.end - span.start);
}

/* NULL, with `*problem` set, if it is malformed. */
struct pattern *pattern_compile(const char *text, char **problem);
/* The match, at or after `from`. */
struct span pattern_find(struct pattern *pattern, struct span subject, const char *from);
/* A named group of the latest match. */
struct span pattern_group(const struct pattern *pattern, const char *name);
bool pattern_gave_up(const struct pattern *pattern);
void pattern_free(struct pattern *pattern);
