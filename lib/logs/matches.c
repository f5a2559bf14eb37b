#include "lib/logs/matches.h"

#include "lib/slurm/nodes.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 64, NODE_NAME_LIMIT = 63, EXCERPT_LIMIT = 200, EXCERPT_TAIL = 50 };

static void bits_add(struct bits *bits, size_t number)
{
    while (bits->count <= number / WORD_BITS) {
        bits->words = array_grow(bits->words, bits->count, sizeof *bits->words);
        bits->count++;
    }
    bits->words[number / WORD_BITS] |= 1ULL << number % WORD_BITS;
}

static bool bits_have(const struct bits *bits, size_t number)
{
    return bits->words[number / WORD_BITS] >> number % WORD_BITS & 1;
}

struct matches matches_create(const struct rules *rules)
{
    return (struct matches){.items = allocate(rules->count * sizeof(struct rule_match)),
                            .count = rules->count,
                            .node_numbers = must(json_object_new_object())};
}

/* Libraries differ in whether they print a node's domain. */
static void add_node(struct matches *matches, struct bits *nodes, char *name)
{
    if (name[strspn(name, "0123456789.")])
        name[strcspn(name, ".")] = '\0';
    int64_t number = field_number(matches->node_numbers, name, -1);
    if (number < 0 && matches->node_names.count < LOG_NODES_LIMIT && *name &&
        strlen(name) <= NODE_NAME_LIMIT) {
        number = (int64_t)matches->node_names.count;
        put_number(matches->node_numbers, name, number);
        strings_take(&matches->node_names, text_printable(name));
    }
    if (number >= 0)
        bits_add(nodes, (size_t)number);
}

static void add_nodes(struct matches *matches, struct rule_match *match, struct span list)
{
    AUTO_FREE char *text = must(strndup(list.start, span_size(list)));
    AUTO_STRINGS struct strings names = {0};
    if (!strpbrk(text, ",[")) {
        add_node(matches, &match->nodes, text);
        return;
    }
    /* A list can be long to expand, so only a rule's first is. */
    if (!match->nodes.count)
        nodes_expand(&names, text);
    EACH_STRING (name, &names)
        add_node(matches, &match->nodes, *name);
}

static void add_ranks(struct bits *ranks, struct span list)
{
    enum { RANKS_IN_A_LINE_LIMIT = 4096 };
    AUTO_FREE char *text = must(strndup(list.start, span_size(list)));
    AUTO_RANGES struct ranges parsed = {0};
    int left = RANKS_IN_A_LINE_LIMIT;
    ranges_parse(&parsed, text);
    EACH_IN (range, &parsed)
        for (size_t rank = range->first;
             rank <= range->last && rank < LOG_RANKS_LIMIT && left-- > 0; rank++)
            bits_add(ranks, rank);
}

void matches_place(struct matches *matches, struct rule_match *match, struct origin origin)
{
    if (origin.node.start)
        add_nodes(matches, match, origin.node);
    if (origin.ranks.start)
        add_ranks(&match->ranks, origin.ranks);
}

void rule_match_nodes(const struct matches *matches, const struct rule_match *match,
                      struct strings *nodes)
{
    for (size_t number = 0; number < match->nodes.count * WORD_BITS; number++)
        if (bits_have(&match->nodes, number))
            strings_add(nodes, matches->node_names.items[number]);
}

void rule_match_ranks(const struct rule_match *match, struct ranges *ranks)
{
    AUTO_RANGES struct ranges own = {0};
    for (uint32_t rank = 0; rank < match->ranks.count * WORD_BITS; rank++)
        if (bits_have(&match->ranks, rank))
            ranges_add(&own, rank, rank);
    ranges_merge(ranks, &own);
}

void matches_clear(struct matches *matches)
{
    EACH_IN (match, matches) {
        free(match->first.text);
        free(match->nodes.words);
        free(match->ranks.words);
    }
    free(matches->items);
    strings_clear(&matches->node_names);
    json_object_put(matches->node_numbers);
}

char *quote_excerpt(struct span line, const char *at)
{
    struct span part = line;
    if (span_size(line) > EXCERPT_LIMIT && at - line.start > EXCERPT_LIMIT - EXCERPT_TAIL)
        part.start = at - (EXCERPT_LIMIT - EXCERPT_TAIL);
    if (span_size(part) > EXCERPT_LIMIT)
        part.end = part.start + EXCERPT_LIMIT;
    AUTO_FREE char *text =
        text_format("%s%.*s%s", part.start > line.start ? "..." : "", (int)span_size(part),
                    part.start, part.end < line.end ? "..." : "");
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text_copy(text_trim(text));
}

char *quote_text(const struct quote *quote)
{
    return text_format("%s:%llu: %s", quote->file, (unsigned long long)quote->line, quote->text);
}
