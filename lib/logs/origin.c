#include "lib/logs/origin.h"

void origin_take(struct origin *origin, const struct pattern *pattern)
{
    if (pattern && !origin->node.start)
        origin->node = pattern_group(pattern, "node");
    if (pattern && !origin->ranks.start)
        origin->ranks = pattern_group(pattern, "ranks");
}

/* Where the lines of two ranks have run together, the last prefix before the message is its own. */
static void take_nearest(struct origin *origin, struct pattern *prefix, struct span line,
                         const char *at)
{
    struct origin known = *origin;
    struct span found = pattern_find(prefix, line, line.start);
    do {
        if (!found.start)
            return;
        *origin = known;
        origin_take(origin, prefix);
    } while (found.end < at && span_size(found) &&
             (found = pattern_find(prefix, line, found.end)).start < at);
}

void origin_find(struct origin *origin, const struct rules *rules, struct span line, const char *at,
                 const char *near_end)
{
    EACH_IN (rule, rules) {
        if (origin->node.start && origin->ranks.start)
            return;
        if (rule->weight != WEIGHT_ORIGIN)
            continue;
        if (rule->regex)
            take_nearest(origin, rule->regex, line, at);
        else if (!origin->node.start &&
                 pattern_find(rule->near, (struct span){at, near_end}, at).start)
            origin_take(origin, rule->near);
    }
}
