/* Who pings whom, what was measured, and whose fault it is. Pure. */
#pragma once

#include "lib/report/finding.h"

struct survey_node {
    char *name, *provider;
    char *problem; /* why it has no endpoint, or NULL */
};

struct survey_pair {
    size_t first, second;
    bool reached;
    double latency;   /* one way, in microseconds */
    double bandwidth; /* in MB/s; 0 if large messages were lost */
};

struct survey {
    struct {
        struct survey_node *items;
        size_t count;
    } nodes;
    struct {
        struct survey_pair *items;
        size_t count;
    } pairs;
    int rounds;
    const char *adapter; /* as one of the nodes calls it, or NULL */
};

/* One for each rail. */
struct surveys {
    struct survey *items;
    size_t count;
    bool only_tcp;
};

/* The rounds in which every node meets every other once. */
int rounds_for_all_pairs(int nodes);
int rounds_by_default(int nodes);
/* The node's partner in one of `rounds` rounds, or -1 if it sits that one out. */
int partner_in_round(int node, int nodes, int round, int rounds);

/* The provider that most nodes have; NULL if none has one. */
const char *survey_provider(const struct survey *survey);
/* The median, over the nodes, of each one's best pair. */
struct survey_pair survey_typical(const struct survey *survey);
void survey_blame(const struct survey *survey, struct findings *findings);
/* The same for each, naming the adapter where there are several. */
void surveys_blame(const struct surveys *surveys, struct findings *findings);
void survey_clear(struct survey *survey);

void surveys_print(const struct surveys *surveys, const struct findings *findings, bool as_json);
