/* The error-like lines that no rule knows, folded into kinds that differ in more than numbers. */
#pragma once

#include "lib/logs/matches.h"

enum { ODDITIES_LIMIT = 20000 };

struct oddity {
    struct quote first;
    uint64_t lines;
    char *node; /* NULL unless all its lines name this one */
};

struct oddities {
    struct oddity *items; /* in the order first seen */
    size_t count;
    json_object *places;
    uint64_t lines;
};

/* Takes over the quote's text. Past the limit, each new kind takes the place of the latest. */
void oddities_add(struct oddities *oddities, struct quote quote, struct origin origin);
/* Adds the finding `unexplained`, with the first kind and the rarest, if there are any. */
void oddities_report(const struct oddities *oddities, struct findings *findings);
void oddities_clear(struct oddities *oddities);
