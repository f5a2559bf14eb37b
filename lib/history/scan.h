/*
 * Reads an entry in place, as no C library of Debian and EL leaves room within 15 s for ten
 * million. This takes 5 s of the command's 12. Parsing alone takes YAJL 11 s, json-c 57 s and
 * Jansson 82 s; RapidJSON and simdjson take 3 to 5 s, but are C++.
 */
#pragma once

#include "lib/history/entry.h"

enum { SCAN_LISTS = 4 };

/* The entry points into the line and into this, so it is not to be cleared. */
struct scanned {
    struct entry entry;
    struct entry_finding room[SCAN_LISTS][ENTRY_LIST_LIMIT];
};

/*
 * Takes the last record on the line, behind a log's prefix or a torn record, and changes the line.
 * False if there is no whole record of a known schema. Escapes in texts are left as they are.
 */
bool entry_scan(struct scanned *scanned, char *line);
