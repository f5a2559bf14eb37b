#include "lib/util/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

char *text_copy(const char *text)
{
    return text ? must(strdup(text)) : NULL;
}

char *text_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *tail = text_vformat(format, arguments);
    va_end(arguments);
    size_t length = *text ? strlen(*text) : 0;
    size_t added = strlen(tail) + 1;
    *text = must(realloc(*text, length + added));
    memcpy(*text + length, tail, added);
}

void text_replace(char **text, char *value)
{
    free(*text);
    *text = value;
}

bool text_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

bool text_starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    return text && strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

bool text_empty(const char *text)
{
    return !text || !*text;
}

char *text_before(const char *text, const char *marks)
{
    return must(strndup(text, strcspn(text, marks)));
}

char *text_trim(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *plural(long long count)
{
    return count == 1 ? "" : "s";
}

/* These reorder or hide the text around them, yet iswprint() passes them. */
static bool is_format_control(wchar_t character)
{
    return character == 0x61c || (character >= 0x200b && character <= 0x200f) ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2060 && character <= 0x206f);
}

/* The bytes in the printable character that starts the text, or 0. */
static size_t printable_length(const char *text, locale_t *utf8)
{
    if ((unsigned char)*text < 0x80)
        return *text >= ' ' && *text != 0x7f;
    if (!*utf8)
        *utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(*utf8);
    wchar_t character = 0;
    size_t length = mbrtowc(&character, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){0});
    bool printable =
        length <= MB_LEN_MAX && iswprint((wint_t)character) && !is_format_control(character);
    uselocale(before);
    return printable ? length : 0;
}

char *text_printable(const char *text)
{
    if (!text)
        text = "";
    char *result = allocate(strlen(text) * 4 + 1);
    char *end = result;
    locale_t utf8 = (locale_t)0;
    while (*text) {
        size_t length = printable_length(text, &utf8);
        if (length)
            end = mempcpy(end, text, length);
        else
            end += sprintf(end, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    if (utf8)
        freelocale(utf8);
    return must(realloc(result, (size_t)(end - result) + 1));
}

char *text_printable_or_null(const char *text)
{
    return text ? text_printable(text) : NULL;
}

char *text_for_shell(const char *text)
{
    if (*text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                    "_-+=.,/:@%")])
        return text_copy(text);
    char *word = text_copy("'");
    for (; *text; text++)
        text_append(&word, *text == '\'' ? "%c\\''" : "%c", *text);
    text_append(&word, "'");
    return word;
}

bool text_to_number(const char *text, long long lowest, long long highest, long long *number)
{
    if (text_empty(text) || isspace((unsigned char)*text))
        return false;
    char *end = NULL;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (errno || *end || value < lowest || value > highest)
        return false;
    *number = value;
    return true;
}

int text_to_count(const char *text, int otherwise)
{
    long long number = otherwise;
    text_to_number(text, 0, INT_MAX, &number);
    return (int)number;
}

int text_to_capped_count(const char *text, int otherwise)
{
    return smaller(text_to_count(text, otherwise), COUNT_LIMIT);
}

/* Small enough to add a few. */
static const long long FIGURE_LIMIT = 1LL << 60;

long long text_figure(const char *text, const char *key)
{
    for (const char *at = text; at && (at = strstr(at, key)); at++)
        if (at == text || at[-1] == '\n') {
            long long figure = strtoll(at + strlen(key), NULL, 10);
            return figure >= 0 && figure <= FIGURE_LIMIT ? figure : 0;
        }
    return 0;
}

void strings_take(struct strings *list, char *text)
{
    *APPEND(list) = text;
}

void strings_add(struct strings *list, const char *text)
{
    strings_take(list, text_copy(text));
}

void strings_add_once(struct strings *list, const char *text)
{
    if (!strings_contain(list, text))
        strings_add(list, text);
}

bool strings_contain(const struct strings *list, const char *text)
{
    EACH_STRING (item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

struct strings strings_split(const char *text, const char *separators)
{
    struct strings list = {0};
    AUTO_FREE char *copy = text_copy(text);
    char *rest = copy;
    while (rest) {
        char *piece = text_trim(strsep(&rest, separators));
        if (*piece)
            strings_add(&list, piece);
    }
    return list;
}

char *strings_join(const struct strings *list, const char *separator)
{
    size_t size = 1;
    EACH_STRING (item, list)
        size += strlen(*item) + strlen(separator);
    char *joined = allocate(size);
    char *end = joined;
    EACH_STRING (item, list)
        end = stpcpy(item == list->items ? end : stpcpy(end, separator), *item);
    return joined;
}

void strings_clear(struct strings *list)
{
    EACH_STRING (item, list)
        free(*item);
    free(list->items);
    *list = (struct strings){0};
}

bool list_has(const char *list, const char *word)
{
    AUTO_STRINGS struct strings words = strings_split(list, ", ");
    return strings_contain(&words, word);
}
