#include "lib/logs/ranking.h"

#include <stdlib.h>

enum { QUOTES_PER_LOG = 3, RANGES_SHOWN = 4 };

/* A rule that has matched. */
struct clue {
    const struct rule *rule;
    const struct topic *topic;
    const struct rule_match *match;
    bool is_alternative, is_ambiguous;
};

struct clues {
    struct clue *items;
    size_t count;
};

static int best_clue_first(const void *left, const void *right)
{
    const struct clue *a = left;
    const struct clue *b = right;
    int order = compare_numbers(a->rule->weight, b->rule->weight);
    return order ? order : compare_numbers(a->match->first.order, b->match->first.order);
}

static bool is_overruled(const struct clue *clue, const struct clues *all)
{
    EACH_IN (other, all) {
        enum weight weight = other->rule->weight;
        bool is_firm = weight <= WEIGHT_OUTCOME || weight == WEIGHT_CONSEQUENCE;
        if (is_firm && (list_has(clue->rule->unless, other->topic->id) ||
                        (list_has(clue->rule->not_after, other->topic->id) &&
                         other->match->first.order < clue->match->first.order)))
            return true;
    }
    return false;
}

static bool is_backed(const char *id, const struct clues *all)
{
    EACH_IN (clue, all)
        if (!clue->rule->also && clue->rule->weight <= WEIGHT_LIKELY &&
            text_equal(clue->topic->id, id))
            return true;
    return false;
}

/* Evidence that fits several causes counts for those that other lines back, or else for all. */
static void add_readings(struct clues *readings, struct clue clue, const struct rules *rules,
                         const struct clues *all)
{
    AUTO_FREE char *list =
        text_format("%s,%s", clue.topic->id, clue.rule->also ? clue.rule->also : "");
    AUTO_STRINGS struct strings ids = strings_split(list, ", ");
    bool decided = ids.count == 1;
    for (size_t i = 0; i < ids.count && !decided; i++)
        decided = is_backed(ids.items[i], all);
    for (size_t i = 0; i < ids.count; i++) {
        const struct topic *topic = i ? rules_topic(rules, ids.items[i]) : clue.topic;
        if (topic && topic->summary && (ids.count == 1 || !decided || is_backed(topic->id, all)))
            *APPEND(readings) =
                (struct clue){clue.rule, topic, clue.match, i > 0 && !decided, !decided};
    }
}

static struct clues weigh(const struct rules *rules, const struct matches *matches, bool *failed)
{
    struct clues all = {0};
    struct clues readings = {0};
    bool has_cause = false;
    EACH_IN (rule, rules)
        if (matches->items[rule - rules->items].first.text)
            *APPEND(&all) = (struct clue){.rule = rule,
                                          .topic = &rules->topics.items[rule->topic],
                                          .match = &matches->items[rule - rules->items]};
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, best_clue_first);
    EACH_IN (clue, &all)
        *failed |=
            clue->rule->weight != WEIGHT_POSSIBLE && clue->rule->weight <= WEIGHT_CONSEQUENCE;
    EACH_IN (clue, &all) {
        enum weight weight = clue->rule->weight;
        if (weight == WEIGHT_CONSEQUENCE || (weight == WEIGHT_LAST_RESORT && has_cause) ||
            is_overruled(clue, &all))
            continue;
        has_cause |= weight <= WEIGHT_OUTCOME;
        add_readings(&readings, *clue, rules, &all);
    }
    free(all.items);
    return readings;
}

static bool is_about(const struct topic *topic, enum weight weight, const struct clue *clue)
{
    if (weight >= WEIGHT_HARMLESS || clue->rule->weight >= WEIGHT_HARMLESS)
        return topic == clue->topic && weight == clue->rule->weight;
    return text_equal(topic->id, clue->topic->id);
}

static struct entry *entry_for(struct ranking *ranking, const struct clue *clue)
{
    struct entry *found = NULL;
    EACH_IN (entry, ranking)
        found = is_about(entry->topic, entry->weight, clue) ? entry : found;
    if (found && found->weight <= clue->rule->weight)
        return found;
    found = found ? found : APPEND(ranking);
    found->topic = clue->topic;
    found->weight = clue->rule->weight;
    found->order = clue->match->first.order;
    found->file = clue->match->first.file;
    found->line = clue->match->first.line;
    found->is_alternative = clue->is_alternative;
    found->is_ambiguous = clue->is_ambiguous;
    return found;
}

static void add_clue(struct entry *entry, const struct clue *clue, const struct clues *clues,
                     const struct matches *matches)
{
    int better_clues = 0;
    bool some_name_nodes = false;
    EACH_IN (other, clues)
        if (is_about(entry->topic, entry->weight, other)) {
            better_clues += other < clue;
            some_name_nodes |= other->match->names_nodes;
        }
    AUTO_FREE char *quote = quote_text(&clue->match->first);
    bool is_first_log =
        !entry->files.count || text_equal(*entry->files.items, clue->match->first.file);
    if (better_clues < (is_first_log && entry->weight < WEIGHT_HARMLESS ? QUOTES_PER_LOG : 1) &&
        entry->evidence.count < EVIDENCE_LIMIT)
        strings_add_once(&entry->evidence, quote);
    if (!entry->files.count ||
        !text_equal(entry->files.items[entry->files.count - 1], clue->match->first.file))
        strings_add(&entry->files, clue->match->first.file);
    entry->lines += clue->match->lines;
    if (clue->match->names_nodes || !some_name_nodes)
        rule_match_nodes(matches, clue->match, &entry->nodes);
    rule_match_ranks(clue->match, &entry->ranks);
}

void ranking_add(struct ranking *ranking, const struct rules *rules, const struct matches *matches)
{
    bool failed = false;
    struct clues clues = weigh(rules, matches, &failed);
    ranking->job_failed |= failed;
    EACH_IN (clue, &clues) {
        struct entry *entry = entry_for(ranking, clue);
        entry->job_failed |= failed;
        add_clue(entry, clue, &clues, matches);
    }
    free(clues.items);
}

static bool is_cause(const struct entry *entry)
{
    return entry->weight != WEIGHT_HARMLESS && entry->job_failed;
}

static int best_entry_first(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = compare_numbers(is_cause(b), is_cause(a));
    if (!order)
        order = compare_numbers(a->weight, b->weight);
    if (!order)
        order = a->weight == WEIGHT_HARMLESS ? compare_numbers(b->lines, a->lines) : 0;
    if (!order)
        order = compare_numbers(a->order, b->order);
    return order ? order : compare_numbers(a->is_alternative, b->is_alternative);
}

static char *extent_of(const struct entry *entry)
{
    uint64_t ranks = ranges_size(&entry->ranks);
    AUTO_FREE char *list = entry->ranks.count <= RANGES_SHOWN ? ranges_format(&entry->ranks) : NULL;
    AUTO_STRINGS struct strings parts = {0};
    if (ranks)
        strings_take(&parts, list ? text_format("rank%s %s", plural((long long)ranks), list)
                                  : text_format("%llu ranks", (unsigned long long)ranks));
    if (entry->lines > 1 || entry->weight == WEIGHT_HARMLESS)
        strings_take(&parts, text_format("%llu line%s", (unsigned long long)entry->lines,
                                         plural((long long)entry->lines)));
    if (entry->files.count > 1)
        strings_take(&parts, text_format("in %zu files", entry->files.count));
    if (entry->is_ambiguous)
        strings_add(&parts, "the evidence also fits another cause");
    AUTO_FREE char *joined = strings_join(&parts, "; ");
    return text_format(parts.count ? " (%s)" : "%s", joined);
}

static enum severity severity_of(const struct ranking *ranking, const struct entry *entry)
{
    if (!is_cause(entry))
        return SEVERITY_INFO;
    return entry == ranking->items && entry->weight <= WEIGHT_OUTCOME ? SEVERITY_ERROR
                                                                      : SEVERITY_WARNING;
}

void ranking_report(struct ranking *ranking, struct findings *findings)
{
    if (ranking->count)
        qsort(ranking->items, ranking->count, sizeof *ranking->items, best_entry_first);
    EACH_IN (entry, ranking) {
        AUTO_FREE char *extent = extent_of(entry);
        bool is_guess = entry->weight == WEIGHT_POSSIBLE || entry->weight == WEIGHT_LAST_RESORT;
        struct finding *finding =
            finding_add(findings, entry->topic->id, severity_of(ranking, entry), "%s%s%s",
                        is_guess ? "perhaps " : "", entry->topic->summary, extent);
        finding_remedy(finding, "%s", entry->topic->remedy ? entry->topic->remedy : "");
        EACH_STRING (line, &entry->evidence)
            finding_evidence(finding, "%s", *line);
        EACH_STRING (node, &entry->nodes)
            strings_add(&finding->nodes, *node);
        ranges_merge(&finding->ranks, &entry->ranks);
    }
}

void ranking_clear(struct ranking *ranking)
{
    EACH_IN (entry, ranking) {
        strings_clear(&entry->evidence);
        strings_clear(&entry->files);
        strings_clear(&entry->nodes);
        ranges_clear(&entry->ranks);
    }
    free(ranking->items);
}
