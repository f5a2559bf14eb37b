#include "lib/logs/window.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ESCAPE = 0x1b, ESCAPE_LIMIT = 32 };

static const struct {
    const char *magic, *unpacker;
} packers[] = {{"\x1f\x8b", "zcat"},
               {"\xfd"
                "7zXZ",
                "xzcat"},
               {"\x28\xb5\x2f\xfd", "zstdcat"},
               {"BZh", "bzcat"},
               {"\x04\x22\x4d\x18", "lz4cat"},
               {"PK\x03\x04", "unzip -p"}};

struct window window_open(int descriptor)
{
    char *buffer = allocate(WINDOW_SIZE);
    return (struct window){.descriptor = descriptor,
                           .buffer = buffer,
                           .all = {buffer, buffer},
                           .own = {buffer, buffer},
                           .counted = buffer};
}

void window_close(struct window *window)
{
    free(window->buffer);
}

static const char *unpacker_for(const char *text, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(packers); i++)
        if (size >= strlen(packers[i].magic) &&
            memcmp(text, packers[i].magic, strlen(packers[i].magic)) == 0)
            return packers[i].unpacker;
    return NULL;
}

static bool continues_escape(struct window *window, char byte)
{
    int length = window->escape_length;
    bool goes_on = length == 1 ? byte == '[' : byte >= ' ' && byte < '@' && length < ESCAPE_LIMIT;
    window->escape_length = goes_on ? length + 1 : 0;
    return goes_on || (length > 1 && byte >= '@' && byte <= '~');
}

/* Returns the new size. Without its NUL bytes, English in UTF-16 is ASCII. */
static size_t clean(struct window *window, char *text, size_t size)
{
    if (!window->escape_length && !memchr(text, 0, size) && !memchr(text, ESCAPE, size))
        return size;
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        if (!text[i] || (window->escape_length && continues_escape(window, text[i])))
            continue;
        if (text[i] == ESCAPE)
            window->escape_length = 1;
        else
            text[kept++] = text[i];
    }
    return kept;
}

static void fill(struct window *window)
{
    size_t size = span_size(window->all);
    while (!window->ended && size < WINDOW_SIZE / 2) {
        char *end = window->buffer + size;
        ssize_t got = read(window->descriptor, end, WINDOW_SIZE - size);
        if (got < 0 && errno == EINTR)
            continue;
        if (got > 0 && !window->bytes_read)
            window->unpacker = unpacker_for(end, (size_t)got);
        window->error = got < 0 ? errno : 0;
        window->ended = got <= 0 || window->unpacker;
        if (!window->ended) {
            window->bytes_read += (size_t)got;
            size += clean(window, end, (size_t)got);
        }
    }
    window->all.end = window->buffer + size;
}

static uint64_t count_newlines(const char *from, const char *to)
{
    /* Sums that fit a byte let the compiler count in vector registers. */
    enum { LANES = 32, ROWS = 64 };
    uint64_t count = 0;
    for (; to - from >= (ptrdiff_t)LANES * ROWS; from += (ptrdiff_t)LANES * ROWS) {
        unsigned char sums[LANES] = {0};
        for (int row = 0; row < ROWS; row++)
            for (int lane = 0; lane < LANES; lane++)
                sums[lane] += from[row * LANES + lane] == '\n';
        for (int lane = 0; lane < LANES; lane++)
            count += sums[lane];
    }
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

uint64_t window_line_number(struct window *window, const char *at)
{
    if (at < window->counted)
        return window->newlines + 1 - count_newlines(at, window->counted);
    window->newlines += count_newlines(window->counted, at);
    window->counted = at;
    return window->newlines + 1;
}

static struct span around(const struct window *window, const char *at, ptrdiff_t reach)
{
    return (struct span){at - window->all.start > reach ? at - reach : window->all.start,
                         window->all.end - at > reach ? at + reach : window->all.end};
}

struct span window_near(const struct window *window, const char *at)
{
    return around(window, at, NEAR_REACH);
}

struct span window_line(const struct window *window, const char *at)
{
    struct span line = around(window, at, LINE_REACH);
    for (const char *mark = "\n\r"; *mark; mark++) {
        const char *before = memrchr(line.start, *mark, (size_t)(at - line.start));
        const char *after = memchr(at, *mark, (size_t)(line.end - at));
        line = (struct span){before ? before + 1 : line.start, after ? after : line.end};
    }
    return line;
}

bool window_advance(struct window *window)
{
    window_line_number(window, window->own.end);
    if (window->ended)
        return false;
    const char *kept = window_near(window, window->own.end).start;
    size_t dropped = (size_t)(kept - window->buffer);
    memmove(window->buffer, kept, span_size(window->all) - dropped);
    window->offset += dropped;
    window->all.end -= dropped;
    window->counted = window->own.start = window->own.end - dropped;
    fill(window);
    window->own.end = window->all.end;
    if (!window->ended)
        window->own.end = window_line(window, window->all.end - NEAR_REACH).start;
    return true;
}
