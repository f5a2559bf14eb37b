#include "lib/slurm/job_files.h"

#include "lib/slurm/command.h"
#include "lib/slurm/file_pattern.h"
#include "lib/slurm/nodes.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLURM_LIMIT_MS = 10000 };

static char *value_for(char letter, const struct text_map *record)
{
    static const char *const keys[][3] = {
        {"j", "JobIDRaw"},    {"J", "JobIDRaw"}, {"A", "ArrayJobId", "JobIDRaw"},
        {"a", "ArrayTaskId"}, {"x", "JobName"},  {"u", "User"},
        {"N", "BatchHost"}};
    static const char *const constants[][2] = {
        {"%", "%"}, {"s", "batch"}, {"t", "0"}, {"n", "0"}, {"a", "4294967294"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (size_t key = 1; letter == *keys[i][0] && key < 3 && keys[i][key]; key++)
            if (text_map_get(record, keys[i][key]))
                return text_copy(text_map_get(record, keys[i][key]));
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (letter == *constants[i][0])
            return text_copy(constants[i][1]);
    AUTO_STRINGS struct strings nodes = {0};
    if (letter == 'N')
        nodes_expand(&nodes, text_map_get(record, "NodeList"));
    return nodes.count ? text_copy(*nodes.items) : NULL;
}

char *job_file_name(const char *pattern, const struct text_map *record)
{
    const char *folder = text_map_get(record, "WorkDir");
    char *path = *pattern == '/' || !folder ? text_copy("") : text_format("%s/", folder);
    for (const char *at = pattern; *at; at++) {
        char *letter = NULL;
        long width = *at == '%' && isdigit((unsigned char)at[1]) ? strtol(at + 1, &letter, 10) : 0;
        const char *end = letter ? letter : at + 1;
        AUTO_FREE char *value = *at == '%' ? value_for(*end, record) : NULL;
        if (!value) {
            text_append(&path, "%c", *at);
            continue;
        }
        file_pattern_append(&path, value, width);
        at = end;
    }
    return path;
}

static char *next_word(const char **at)
{
    char *word = text_copy("");
    char quote = 0;
    for (*at += strspn(*at, " \t\r"); **at && (quote || !strchr(" \t\r", **at)); ++*at)
        if (**at == quote || (!quote && strchr("'\"", **at)))
            quote = (char)(quote ? 0 : **at);
        else
            text_append(&word, "%c", **at);
    return word;
}

char *sbatch_option(const char *line, char letter, const char *name)
{
    char *value = NULL;
    AUTO_FREE char *joined = text_format("%s=", name);
    while (line && *line) {
        AUTO_FREE char *word = next_word(&line);
        bool is_short = word[0] == '-' && word[1] == letter;
        if (*word == '#' || text_starts(word, "--wrap"))
            break;
        if (text_equal(word, name) || (is_short && !word[2]))
            text_replace(&value, next_word(&line));
        else if (is_short || text_starts(word, joined))
            text_replace(&value, text_copy(word + (is_short ? 2 : strlen(joined))));
    }
    return value;
}

/* Accounting has the names only from Slurm 24.05, and the script only if the site stores it. */
static char *pattern_in_submission(const char *script, const struct text_map *record, char letter,
                                   const char *name)
{
    char *pattern = sbatch_option(text_map_get(record, "SubmitLine"), letter, name);
    AUTO_STRINGS struct strings lines = strings_split(pattern ? NULL : script, "\n");
    EACH_STRING (line, &lines) {
        char *value = text_starts(*line, "#SBATCH")
                          ? sbatch_option(*line + strlen("#SBATCH"), letter, name)
                          : NULL;
        if (value)
            text_replace(&pattern, value);
    }
    return pattern;
}

static void add_file(struct strings *files, const char *pattern, const struct text_map *record,
                     bool is_guess)
{
    AUTO_FREE char *path = text_empty(pattern) ? NULL : job_file_name(pattern, record);
    if (path && !text_equal(path, "/dev/null") &&
        (!is_guess || access(path, F_OK) == 0 || errno != ENOENT))
        strings_add_once(files, path);
}

struct strings job_files(const char *slurm_bin, const struct text_map *record)
{
    struct strings files = {0};
    add_file(&files, text_map_get(record, "StdOut"), record, false);
    add_file(&files, text_map_get(record, "StdErr"), record, false);
    if (text_map_get(record, "StdOut"))
        return files;
    AUTO_FREE char *script = slurm_command_run(
        slurm_bin,
        (const char *[]){"sacct", "--batch-script", "--jobs", text_map_get(record, "JobId"), NULL},
        SLURM_LIMIT_MS);
    AUTO_FREE char *output = pattern_in_submission(script, record, 'o', "--output");
    AUTO_FREE char *errors = pattern_in_submission(script, record, 'e', "--error");
    const char *usual = text_map_get(record, "ArrayTaskId") ? "slurm-%A_%a.out" : "slurm-%j.out";
    add_file(&files, output ? output : usual, record, !output);
    add_file(&files, errors, record, false);
    return files;
}
