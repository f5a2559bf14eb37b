#include "lib/util/ini_file.h"

#include "lib/util/files.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct reading {
    struct ini_reader reader;
    char *rest;
    const char *line_end;
    int line;
    char *problem;
};

/* inih would take an indented line to continue the one before, and knows only ; after a value. */
static char *next_line(char *buffer, int size, void *stream)
{
    struct reading *reading = stream;
    if (!reading->rest || reading->problem)
        return NULL;
    char *line = strsep(&reading->rest, reading->line_end);
    if (!reading->reader.values_hold_marks)
        line[strcspn(line, "#;")] = '\0';
    line = text_trim(line);
    reading->line++;
    if (*line != '#' && strlen(line) + 2 >= (size_t)size) {
        reading->problem = text_format(
            "the line is longer than %d characters; repeat the key to continue a list", size - 3);
        return NULL;
    }
    snprintf(buffer, (size_t)size, "%s", line);
    return buffer;
}

static int take_entry(void *user, const char *section, const char *key, const char *value)
{
    struct reading *reading = user;
    reading->problem = reading->reader.take((struct ini_entry){section, key, value, reading->line},
                                            reading->reader.context);
    return 1;
}

/* Text that was copied from a web page has them. */
static void replace_no_break_spaces(char *text)
{
    char *kept = text;
    for (const char *at = text; *at; at++, kept++) {
        *kept = *at;
        if (at[0] == '\xc2' && at[1] == '\xa0') {
            *kept = ' ';
            at++;
        }
    }
    *kept = '\0';
}

char *ini_file_read(const char *path, struct ini_reader reader)
{
    AUTO_FREE char *content = file_read(path, SMALL_FILE_LIMIT);
    if (!content)
        return text_format("%s: %m", path);
    if (text_starts(content, "\xff\xfe") || text_starts(content, "\xfe\xff"))
        return text_format("%s: the file is in UTF-16; save it as UTF-8", path);
    struct stat status;
    if (stat(path, &status) == 0 && strlen(content) < (size_t)status.st_size)
        return text_format("%s: byte %zu is a NUL; save the file as plain UTF-8 text", path,
                           strlen(content) + 1);
    replace_no_break_spaces(content);
    struct reading reading = {reader, content, strchr(content, '\n') ? "\n" : "\r", 0, NULL};
    int malformed = ini_parse_stream(next_line, &reading, take_entry, &reading);
    AUTO_FREE char *problem = reading.problem;
    if (malformed)
        return text_format("%s:%d: expected [section] or key = value", path, malformed);
    return problem ? text_format("%s:%d: %s", path, reading.line, problem) : NULL;
}
