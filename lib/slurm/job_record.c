#include "lib/slurm/job_record.h"

#include "lib/slurm/command.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLURM_LIMIT_MS = 10000 };

/* A job that Slurm does not know, or a site without accounting, is an answer and no problem. */
static char *ask(const char *slurm_bin, const char *const *argv, struct strings *problems)
{
    AUTO_FREE char *complaint = NULL;
    char *output = slurm_command_ask(slurm_bin, argv, SLURM_LIMIT_MS, &complaint);
    if (complaint && !strstr(complaint, "Invalid job id") &&
        !strstr(complaint, "storage is disabled") && access(slurm_bin, F_OK) == 0)
        strings_take(problems, text_format("%s failed: %s", argv[0], complaint));
    return output;
}

static struct text_map read_description(const char *description)
{
    static const char *const words[][2] = {
        {"JobIDRaw", "JobId"},        {"JobState", "JobState"},      {"ExitCode", "ExitCode"},
        {"User", "UserId"},           {"SubmitTime", "SubmitTime"},  {"BatchHost", "BatchHost"},
        {"ArrayJobId", "ArrayJobId"}, {"ArrayTaskId", "ArrayTaskId"}};
    /* These may hold spaces, and so end their lines. */
    static const char *const phrases[] = {"JobName", "WorkDir", "StdOut", "StdErr"};
    struct text_map record = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        AUTO_FREE char *value = scontrol_value(description, words[i][1]);
        if (value)
            value[strcspn(value, "(")] = '\0';
        text_map_set(&record, words[i][0], value);
    }
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        AUTO_FREE char *key = text_format(" %s=", phrases[i]);
        const char *at = strstr(description, key);
        AUTO_FREE char *value = at ? text_before(at + strlen(key), "\n") : NULL;
        text_map_set(&record, phrases[i], value);
    }
    const char *task = text_map_get(&record, "ArrayTaskId");
    AUTO_FREE char *name =
        task ? text_format("%s_%s", text_map_get(&record, "ArrayJobId"), task) : NULL;
    text_map_set(&record, "JobId", name ? name : text_map_get(&record, "JobIDRaw"));
    return record;
}

struct job_records job_records_of_controller(const char *slurm_bin, const char *id,
                                             struct strings *problems)
{
    struct job_records records = {0};
    AUTO_FREE char *all =
        ask(slurm_bin, (const char *[]){"scontrol", "show", "job", id, NULL}, problems);
    for (char *description = all ? strstr(all, "JobId=") : NULL, *next = NULL; description;
         description = next) {
        if ((next = strstr(description, "\nJobId=")))
            *next++ = '\0';
        *APPEND(&records) = read_description(description);
    }
    return records;
}

static void split_array_name(struct text_map *record)
{
    AUTO_STRINGS struct strings parts = strings_split(text_map_get(record, "JobId"), "_");
    if (parts.count != 2)
        return;
    text_map_set(record, "ArrayJobId", parts.items[0]);
    text_map_set(record, "ArrayTaskId", parts.items[1]);
}

struct job_records job_records_of_accounting(const char *slurm_bin, const char *id,
                                             struct strings *problems)
{
    static const char *const columns[][2] = {
        {"JobID", "JobId"},          {"JobIDRaw", "JobIDRaw"}, {"State", "JobState"},
        {"ExitCode", "ExitCode"},    {"User", "User"},         {"Submit", "SubmitTime"},
        {"NodeList", "NodeList"},    {"JobName", "JobName"},   {"WorkDir", "WorkDir"},
        {"StdOut", "StdOut"},        {"StdErr", "StdErr"},     {"FailedNode", "FailedNode"},
        {"SubmitLine", "SubmitLine"}};
    /* Which columns there are depends on the release. */
    AUTO_FREE char *offered = slurm_command_run(
        slurm_bin, (const char *[]){"sacct", "--helpformat", NULL}, SLURM_LIMIT_MS);
    AUTO_STRINGS struct strings known = strings_split(offered, " \n");
    AUTO_STRINGS struct strings keys = {0};
    AUTO_FREE char *format = text_copy("--format=");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (strings_contain(&known, columns[i][0]) || !known.count) {
            text_append(&format, "%s%s", keys.count ? "," : "", columns[i][0]);
            strings_add(&keys, columns[i][1]);
        }
    AUTO_FREE char *table = ask(slurm_bin,
                                (const char *[]){"sacct", "--noheader", "--parsable2",
                                                 "--delimiter=\037", format, "--jobs", id, NULL},
                                problems);
    struct job_records records = {0};
    for (char *rest = table, *line = NULL; (line = strsep(&rest, "\n"));) {
        if (!isdigit((unsigned char)*line) || !strchr(line, '\037'))
            continue;
        struct text_map *record = APPEND(&records);
        EACH_STRING (key, &keys) {
            char *value = strsep(&line, "\037");
            if (value && text_equal(*key, "JobState"))
                value[strcspn(value, " ")] = '\0';
            text_map_set(record, *key, text_empty(value) ? NULL : value);
        }
        split_array_name(record);
    }
    return records;
}

void job_records_clear(struct job_records *records)
{
    EACH_IN (record, records)
        text_map_clear(record);
    free(records->items);
}
