/* From what the rules have matched to causes, the most likely first, and harmless noise. Pure. */
#pragma once

#include "lib/logs/matches.h"

struct entry {
    const struct topic *topic;
    enum weight weight;
    uint64_t order, lines;
    bool is_alternative; /* only another cause's evidence points to it too */
    bool is_ambiguous;   /* all its evidence fits another cause as well */
    bool job_failed;     /* in some log that has its evidence */
    const char *file;    /* with `line`, where its best evidence is */
    uint64_t line;
    struct strings evidence, files, nodes;
    struct ranges ranks;
};

struct ranking {
    struct entry *items;
    size_t count;
    bool job_failed;
};

/* Judges one job's log, and merges the result with that of the logs before. */
void ranking_add(struct ranking *ranking, const struct rules *rules, const struct matches *matches);
/* Puts the entries in order, and adds a finding for each in that order. */
void ranking_report(struct ranking *ranking, struct findings *findings);
void ranking_clear(struct ranking *ranking);
