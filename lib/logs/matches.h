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

struct sighting {
    uint64_t lines;     /* that no other rule of its topic has counted */
    struct quote first; /* its text is NULL if the rule has not matched */
    struct bits nodes, ranks;
    bool names_nodes; /* the message is about these nodes, and not merely from them */
};

struct sightings {
    struct sighting *items; /* by rule */
    size_t count;
    struct strings node_names;
    json_object *node_numbers;
};

#define AUTO_SIGHTINGS CLEANUP(sightings_clear)

struct sightings sightings_create(const struct rules *rules);
void sightings_place(struct sightings *sightings, struct sighting *sighting, struct origin origin);
void sighting_nodes(const struct sightings *sightings, const struct sighting *sighting,
                    struct strings *nodes);
void sighting_ranks(const struct sighting *sighting, struct ranges *ranks);
void sightings_clear(struct sightings *sightings);

/* As much of the line around `at` as fits on two lines of a screen. */
char *quote_excerpt(struct span line, const char *at);
/* FILE:LINE: TEXT */
char *quote_text(const struct quote *quote);
