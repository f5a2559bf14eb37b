/* The node and ranks that a message comes from, by the prefixes that the rules describe. */
#pragma once

#include "lib/logs/rules.h"

struct origin {
    struct span node, ranks;
};

/* Fills in what is still unknown from the groups of the pattern's latest match. */
void origin_take(struct origin *origin, const struct pattern *pattern);
/* The same for the message at `at`, in `line`, with the text up to `near_end` after it. */
void origin_find(struct origin *origin, const struct rules *rules, struct span line, const char *at,
                 const char *near_end);
