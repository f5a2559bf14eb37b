#include "lib/logs/rules.h"

#include "lib/util/ini_file.h"

#include <stdlib.h>
#include <string.h>

static const char *const weight_names[] = {"certain",  "likely",      "outcome",
                                           "possible", "last-resort", "consequence",
                                           "harmless", "error-like",  "origin"};

struct loading {
    struct rules *rules;
    const char *path;
    char *section;
    enum weight weight; /* the section's */
    bool in_rule;
};

const struct topic *rules_topic(const struct rules *rules, const char *id)
{
    EACH_IN (topic, &rules->topics)
        if (text_equal(topic->id, id))
            return topic;
    return NULL;
}

static char *open_topic(struct loading *loading, const char *section)
{
    AUTO_STRINGS struct strings words = strings_split(section, " \t");
    if (!words.count ||
        words.items[0][strspn(*words.items, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return text_copy("expected a section above this line, named by an id of small letters, "
                         "digits and hyphens, such as [shm-full]");
    APPEND(&loading->rules->topics)->id = text_copy(*words.items);
    text_replace(&loading->section, text_copy(section));
    loading->weight = WEIGHT_CERTAIN;
    loading->in_rule = false;
    return NULL;
}

static char *take_weight(enum weight *weight, const char *name)
{
    AUTO_FREE char *valid = NULL;
    for (size_t i = 0; i < COUNT_OF(weight_names); i++) {
        text_append(&valid, "%s%s", i ? ", " : "", weight_names[i]);
        *weight = (enum weight)i;
        if (strcasecmp(name, weight_names[i]) == 0)
            return NULL;
    }
    return text_format("'%s' is no weight. Valid: %s", name, valid);
}

static char *take_pattern(struct pattern **pattern, const char *text)
{
    char *problem = NULL;
    if (*pattern)
        return text_copy("the rule has this expression already; `match =` starts the next rule");
    *pattern = pattern_compile(text, &problem);
    return problem;
}

/* A key that is repeated continues its value. */
static char *extend(char **text, const char *separator, const char *value)
{
    text_append(text, "%s%s", *text ? separator : "", value);
    return NULL;
}

static char *open_rule(struct loading *loading, struct ini_entry entry)
{
    struct rules *rules = loading->rules;
    if (rules->count == RULES_LIMIT)
        return text_format("there are more than %d rules", RULES_LIMIT);
    if (strlen(entry.value) > MATCH_LIMIT ||
        (strlen(entry.value) < MATCH_SHORTEST && loading->weight != WEIGHT_ORIGIN))
        return text_format("expected %d to %d characters to match", MATCH_SHORTEST, MATCH_LIMIT);
    *APPEND(rules) = (struct rule){.topic = rules->topics.count - 1,
                                   .weight = loading->weight,
                                   .match = text_copy(entry.value),
                                   .place = text_format("%s:%d", loading->path, entry.line)};
    loading->in_rule = true;
    return NULL;
}

static char *take_rule_key(struct rule *rule, const char *key, const char *value)
{
    const struct {
        const char *key, *separator;
        char **text;
    } texts[] = {{"example", "\n", &rule->example},
                 {"source", " ", &rule->source},
                 {"unless", ",", &rule->unless},
                 {"not_after", ",", &rule->not_after},
                 {"also", ",", &rule->also}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (strcasecmp(key, texts[i].key) == 0)
            return extend(texts[i].text, texts[i].separator, value);
    if (strcasecmp(key, "weight") == 0)
        return take_weight(&rule->weight, value);
    if (strcasecmp(key, "regex") == 0 || strcasecmp(key, "near") == 0)
        return take_pattern(strcasecmp(key, "near") == 0 ? &rule->near : &rule->regex, value);
    return text_format("unknown key '%s'. Valid in a rule: regex, near, weight, also, unless, "
                       "not_after, example, source",
                       key);
}

static char *take_entry(struct ini_entry entry, void *argument)
{
    struct loading *loading = argument;
    struct rules *rules = loading->rules;
    char *problem =
        text_equal(entry.section, loading->section) ? NULL : open_topic(loading, entry.section);
    if (problem)
        return problem;
    struct topic *topic = &rules->topics.items[rules->topics.count - 1];
    if (strcasecmp(entry.key, "summary") == 0)
        return extend(&topic->summary, " ", entry.value);
    if (strcasecmp(entry.key, "remedy") == 0)
        return extend(&topic->remedy, " ", entry.value);
    if (strcasecmp(entry.key, "match") == 0)
        return open_rule(loading, entry);
    if (loading->in_rule)
        return take_rule_key(&rules->items[rules->count - 1], entry.key, entry.value);
    if (strcasecmp(entry.key, "weight") == 0)
        return take_weight(&loading->weight, entry.value);
    return text_format("'%s' stands before the section's first `match =`, where only summary, "
                       "remedy and weight are valid",
                       entry.key);
}

static bool matches_example(const struct rule *rule)
{
    struct span whole = {rule->example, rule->example + strlen(rule->example)};
    if (rule->near && !pattern_find(rule->near, whole, whole.start).start)
        return false;
    AUTO_STRINGS struct strings lines = strings_split(rule->example, "\n");
    EACH_STRING (line, &lines)
        if (strcasestr(*line, rule->match) &&
            (!rule->regex ||
             pattern_find(rule->regex, (struct span){*line, *line + strlen(*line)}, *line).start))
            return true;
    return false;
}

static const char *flaw_of(const struct rules *rules, const struct rule *rule)
{
    bool is_shown = rule->weight < WEIGHT_CONSEQUENCE || rule->weight == WEIGHT_HARMLESS;
    if (!rule->example)
        return "the rule needs an `example =` that it matches";
    if (!matches_example(rule))
        return "the rule does not match its example";
    if (is_shown && !rules->topics.items[rule->topic].summary)
        return "the rule's section needs a `summary =`, as its id is new";
    if (rule->weight == WEIGHT_ORIGIN ? !rule->regex && !rule->near
                                      : strlen(rule->match) < MATCH_SHORTEST)
        return "an origin needs a `regex =` or a `near =`, and any other rule a longer match";
    return NULL;
}

static void inherit_words(struct rules *rules, size_t first_topic)
{
    for (size_t i = first_topic; i < rules->topics.count; i++) {
        struct topic *topic = &rules->topics.items[i];
        const struct topic *first = rules_topic(rules, topic->id);
        topic->summary = topic->summary ? topic->summary : text_copy(first->summary);
        topic->remedy = topic->remedy ? topic->remedy : text_copy(first->remedy);
    }
}

static void cut_back(struct rules *rules, size_t rule_count, size_t topic_count)
{
    while (rules->count > rule_count) {
        struct rule *rule = &rules->items[--rules->count];
        char *texts[] = {rule->match,   rule->also,   rule->unless, rule->not_after,
                         rule->example, rule->source, rule->place};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            free(texts[i]);
        pattern_free(rule->regex);
        pattern_free(rule->near);
    }
    while (rules->topics.count > topic_count) {
        struct topic *topic = &rules->topics.items[--rules->topics.count];
        free(topic->id);
        free(topic->summary);
        free(topic->remedy);
    }
}

char *rules_load(struct rules *rules, const char *path)
{
    size_t rules_before = rules->count;
    size_t topics_before = rules->topics.count;
    struct loading loading = {.rules = rules, .path = path};
    char *problem = ini_file_read(path, (struct ini_reader){take_entry, &loading, true});
    free(loading.section);
    inherit_words(rules, topics_before);
    for (size_t i = rules_before; i < rules->count && !problem; i++) {
        const char *flaw = flaw_of(rules, &rules->items[i]);
        problem = flaw ? text_format("%s: %s", rules->items[i].place, flaw) : NULL;
    }
    if (problem)
        cut_back(rules, rules_before, topics_before);
    return problem;
}

void rules_clear(struct rules *rules)
{
    cut_back(rules, 0, 0);
    free(rules->items);
    free(rules->topics.items);
    *rules = (struct rules){0};
}
