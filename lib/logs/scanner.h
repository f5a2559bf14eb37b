/* Tries each rule where its literal text is found, and records what holds. */
#pragma once

#include "lib/logs/unknown_errors.h"
#include "lib/logs/window.h"

/* NULL, with `*problem` set, if this processor cannot run the search. */
struct scanner *scanner_create(const struct rules *rules, char **problem);
/* Searches the window's own part. `file` must outlive the matches and the errors. */
void scanner_search(struct scanner *scanner, struct window *window, const char *file,
                    struct matches *matches, struct unknown_errors *unknown_errors);
void scanner_destroy(struct scanner *scanner);
