/* A log, read in one pass through a window of fixed size, without its colour codes and NUL bytes.
 */
#pragma once

#include "lib/logs/pattern.h"

/* How far a line, and the text near it, reach from a match. */
enum { LINE_REACH = 1024, NEAR_REACH = 2048, WINDOW_SIZE = 256 << 10 };

struct window {
    int descriptor;
    char *buffer;
    struct span all; /* what is in the buffer */
    struct span own; /* the part to be searched now; the rest is its context */
    uint64_t offset; /* of the buffer, in the cleaned log */
    uint64_t bytes_read;
    const char *counted; /* lines have been counted up to here */
    uint64_t newlines;
    int escape_length; /* of a colour code that a read has cut */
    bool ended;
    const char *unpacker; /* the command that reads it, if it is compressed */
    int error;
};

struct window window_open(int descriptor);
/* Moves on to the next part. False at the end, which `error` or `unpacker` may explain. */
bool window_advance(struct window *window);
/* Quickest for positions in rising order. */
uint64_t window_line_number(struct window *window, const char *at);
struct span window_line(const struct window *window, const char *at);
struct span window_near(const struct window *window, const char *at);
void window_close(struct window *window);
