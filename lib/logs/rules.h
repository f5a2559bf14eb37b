/* The rules that `explain` applies to a log. docs/rules.md describes their files. */
#pragma once

#include "lib/logs/pattern.h"

enum { RULES_LIMIT = 2000, MATCH_SHORTEST = 3, MATCH_LIMIT = 200 };

/* What a line proves, from the most to the least. */
enum weight {
    WEIGHT_CERTAIN,
    WEIGHT_LIKELY,
    WEIGHT_OUTCOME,     /* what ended the job: the cause, if nothing explains it */
    WEIGHT_POSSIBLE,    /* counts only in a job that failed */
    WEIGHT_LAST_RESORT, /* counts only if no other cause was found */
    WEIGHT_CONSEQUENCE,
    WEIGHT_HARMLESS,
    WEIGHT_ERROR_LIKE, /* a word that marks a line as worth showing, where no rule knows it */
    WEIGHT_ORIGIN,     /* no message, but a prefix that says where one comes from */
};

/* One section of a file. */
struct topic {
    char *id, *summary, *remedy;
};

struct rule {
    size_t topic;
    enum weight weight;
    char *match;                     /* literal text, which the fast search looks for */
    struct pattern *regex, *near;    /* for the line, and for the text around it */
    char *also, *unless, *not_after; /* ids */
    char *example, *source;
    char *place; /* FILE:LINE */
};

struct rules {
    struct rule *items;
    size_t count;
    struct {
        struct topic *items;
        size_t count;
    } topics;
};

#define AUTO_RULES CLEANUP(rules_clear)

/* Adds a file's rules, or none of them: it then returns a message with the file and line. */
char *rules_load(struct rules *rules, const char *path);
/* The first topic of that id, or NULL. */
const struct topic *rules_topic(const struct rules *rules, const char *id);
void rules_clear(struct rules *rules);
