/* What each rule has matched in one log, in bounded memory. */
#pragma once

#include "lib/logs/origin.h"
#include "lib/report/finding.h"

enum { LOG_NODES_LIMIT = 1 << 16, LOG_RANKS_LIMIT = 1 << 20 };

struct bits {
    uint64_t *words;
    size_t count;
};

/* One line, for showing. */
struct quote {
    const char *file;
    uint64_t line;
    uint64_t order; /* its place in all that was read */
    char *text;
};

struct rule_match {
    uint64_t lines;     /* that no other rule of its topic has counted */
    struct quote first; /* its text is NULL if the rule has not matched */
    struct bits nodes, ranks;
    bool names_nodes; /* the message is about these nodes, and not merely from them */
};

struct matches {
    struct rule_match *items; /* by rule */
    size_t count;
    struct strings node_names;
    json_object *node_numbers;
};

#define AUTO_MATCHES CLEANUP(matches_clear)

struct matches matches_create(const struct rules *rules);
void matches_place(struct matches *matches, struct rule_match *match, struct origin origin);
void rule_match_nodes(const struct matches *matches, const struct rule_match *match,
                      struct strings *nodes);
void rule_match_ranks(const struct rule_match *match, struct ranges *ranks);
void matches_clear(struct matches *matches);

/* As much of the line around `at` as fits on two lines of a screen. */
char *quote_excerpt(struct span line, const char *at);
/* FILE:LINE: TEXT */
char *quote_text(const struct quote *quote);
