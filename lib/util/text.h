/* Strings and lists of strings. Every `char *` that is returned belongs to the caller. */
#pragma once

#include "lib/util/base.h"

#include <stdarg.h>

char *text_copy(const char *text);
char *text_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *text_vformat(const char *format, va_list arguments) __attribute__((returns_nonnull));
/* `*text` may be NULL. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2);
/* Frees `*text` and gives it ownership of `value`. */
void text_replace(char **text, char *value);

/* These treat NULL as text that matches nothing. */
bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
bool text_empty(const char *text);

/* A copy of its start, up to the first of the marks. */
char *text_before(const char *text, const char *marks);
/* Trims in place and returns the first character kept. */
char *text_trim(char *text);
const char *path_base(const char *path);
const char *plural(long long count);

/* Valid UTF-8 on one line: control characters and stray bytes become \xNN. */
char *text_printable(const char *text);
/* The same, but NULL stays NULL and is not made empty. */
char *text_printable_or_null(const char *text);
/* Quoted where needed, so that a shell would read it as one word. */
char *text_for_shell(const char *text);
/* Accepts only a whole decimal number within the bounds. */
bool text_to_number(const char *text, long long lowest, long long highest, long long *number);
/* The number, or `otherwise` where the text is no number from 0 to INT_MAX. */
int text_to_count(const char *text, int otherwise);
/* The same, but at most COUNT_LIMIT. */
int text_to_capped_count(const char *text, int otherwise);

/* The number behind `key` at the start of a line, as in /proc/meminfo; 0 if there is none. */
long long text_figure(const char *text, const char *key);

struct strings {
    char **items;
    size_t count;
};

#define AUTO_STRINGS CLEANUP(strings_clear)
#define EACH_STRING(item, list) EACH_IN (item, list)

void strings_add(struct strings *list, const char *text);
void strings_take(struct strings *list, char *text);
void strings_add_once(struct strings *list, const char *text);
bool strings_contain(const struct strings *list, const char *text);
/* Pieces are trimmed, and empty ones are dropped. */
struct strings strings_split(const char *text, const char *separators);
char *strings_join(const struct strings *list, const char *separator);
void strings_clear(struct strings *list);
/* Whether a list separated by commas or spaces has the word. */
bool list_has(const char *list, const char *word);
