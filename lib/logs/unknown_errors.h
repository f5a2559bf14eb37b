/* The error-like lines that no rule knows, folded into kinds that differ in more than numbers. */
#pragma once

#include "lib/logs/matches.h"

enum { UNKNOWN_ERRORS_LIMIT = 20000 };

struct unknown_error {
    struct quote first;
    uint64_t lines;
    char *node; /* NULL unless all its lines name this one */
};

struct unknown_errors {
    struct unknown_error *items; /* in the order first seen */
    size_t count;
    json_object *places;
    uint64_t lines;
};

/* Takes over the quote's text. Past the limit, each new kind takes the place of the latest. */
void unknown_errors_add(struct unknown_errors *errors, struct quote quote, struct origin origin);
/* Adds the finding `unexplained`, with the first kind and the rarest, if there are any. */
void unknown_errors_report(const struct unknown_errors *errors, struct findings *findings);
void unknown_errors_clear(struct unknown_errors *errors);
