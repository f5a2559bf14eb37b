#include "lib/logs/scanner.h"

#include "lib/logs/literals.h"

#include <stdlib.h>

struct scanner {
    const struct rules *rules;
    struct literals *literals;
    uint64_t searched;       /* bytes before the window's own part, in all files */
    uint64_t *topic_counted; /* by topic: where the last line ends that it has counted */
    bool has_cause;          /* for certain, so that unknown lines will not be shown */

    /* Of the search under way. */
    struct window *window;
    const char *file;
    struct matches *matches;
    struct unknown_errors *unknown_errors;
    struct span line;
    const char *error_word; /* in that line, or NULL */
    bool line_is_known;
};

struct scanner *scanner_create(const struct rules *rules, char **problem)
{
    struct literals *literals = literals_create(rules, problem);
    if (!literals)
        return NULL;
    struct scanner *scanner = allocate(sizeof *scanner);
    scanner->rules = rules;
    scanner->literals = literals;
    scanner->topic_counted = allocate(rules->topics.count * sizeof *scanner->topic_counted);
    return scanner;
}

void scanner_destroy(struct scanner *scanner)
{
    literals_destroy(scanner->literals);
    free(scanner->topic_counted);
    free(scanner);
}

static uint64_t order_of(const struct scanner *scanner, const char *at)
{
    return scanner->searched + (uint64_t)(at - scanner->window->own.start);
}

static struct quote quote_at(const struct scanner *scanner, const char *at)
{
    return (struct quote){scanner->file, window_line_number(scanner->window, at),
                          order_of(scanner, at), quote_excerpt(scanner->line, at)};
}

static void finish_line(struct scanner *scanner)
{
    const char *word = scanner->error_word;
    if (word && !scanner->line_is_known && !scanner->has_cause) {
        struct origin origin = {0};
        origin_find(&origin, scanner->rules, scanner->line, word, word);
        unknown_errors_add(scanner->unknown_errors, quote_at(scanner, word), origin);
    }
    scanner->error_word = NULL;
    scanner->line_is_known = false;
}

static void record(struct scanner *scanner, const struct rule *rule, const char *at)
{
    struct rule_match *match = &scanner->matches->items[rule - scanner->rules->items];
    uint64_t line_end = order_of(scanner, scanner->line.end);
    if (!match->first.text)
        match->first = quote_at(scanner, at);
    match->lines += scanner->topic_counted[rule->topic] != line_end;
    scanner->topic_counted[rule->topic] = line_end;
    scanner->line_is_known = true;
    scanner->has_cause |= rule->weight <= WEIGHT_LIKELY && !rule->unless && !rule->not_after;
    if (rule->weight >= WEIGHT_CONSEQUENCE)
        return;
    struct origin origin = {0};
    origin_take(&origin, rule->regex);
    origin_take(&origin, rule->near);
    match->names_nodes |= origin.node.start != NULL;
    origin_find(&origin, scanner->rules, scanner->line, at, window_near(scanner->window, at).end);
    matches_place(scanner->matches, match, origin);
}

static bool holds(struct pattern *pattern, struct span subject)
{
    return !pattern || pattern_find(pattern, subject, subject.start).start;
}

static void on_literal(const struct rule *rule, const char *at, void *argument)
{
    struct scanner *scanner = argument;
    /* A line that is cut at its reach is looked at afresh from each match. */
    if (at >= scanner->line.end || span_size(scanner->line) >= LINE_REACH) {
        struct span line = window_line(scanner->window, at);
        if (at >= scanner->line.end)
            finish_line(scanner);
        else if (scanner->error_word && scanner->error_word < line.start)
            scanner->error_word = NULL;
        scanner->line = line;
    }
    if (!holds(rule->regex, scanner->line) || !holds(rule->near, window_near(scanner->window, at)))
        return;
    if (rule->weight != WEIGHT_ERROR_LIKE)
        record(scanner, rule, at);
    else if (!scanner->error_word)
        scanner->error_word = at;
}

void scanner_search(struct scanner *scanner, struct window *window, const char *file,
                    struct matches *matches, struct unknown_errors *unknown_errors)
{
    scanner->window = window;
    scanner->file = file;
    scanner->matches = matches;
    scanner->unknown_errors = unknown_errors;
    scanner->line = (struct span){window->own.start, window->own.start};
    literals_search(scanner->literals, window, on_literal, scanner);
    finish_line(scanner);
    scanner->searched += span_size(window->own);
}
