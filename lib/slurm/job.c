#include "lib/slurm/job.h"

#include "lib/slurm/command.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLURM_LIMIT_MS = 10000 };

static void add_file(struct job *job, const char *path)
{
    if (!text_empty(path) && !text_equal(path, "/dev/null"))
        strings_add_once(&job->files, path);
}

/* Not every release expands these, and none knows the others before the job has its nodes. */
static char *expand(const char *pattern, const char *description)
{
    static const char *const keys[][2] = {{"j", "JobId"},      {"J", "JobId"},
                                          {"x", "JobName"},    {"N", "BatchHost"},
                                          {"A", "ArrayJobId"}, {"a", "ArrayTaskId"}};
    char *path = text_copy("");
    for (; *pattern; pattern++) {
        AUTO_FREE char *value = NULL;
        for (size_t i = 0; i < COUNT_OF(keys) && *pattern == '%' && !value; i++)
            value = pattern[1] == *keys[i][0] ? scontrol_value(description, keys[i][1]) : NULL;
        text_append(&path, "%.*s", value ? (int)strlen(value) : 1, value ? value : pattern);
        pattern += value != NULL;
    }
    return path;
}

static bool went_wrong(const char *state)
{
    return state && !list_has("COMPLETED,COMPLETING,CONFIGURING,PENDING,RUNNING,SUSPENDED", state);
}

/* An array's number stands for all its tasks: the first that went wrong is chosen, if any did. */
static const char *choose_record(struct job *job, char *records)
{
    for (char *record = records, *next = NULL; record; record = next) {
        if ((next = strstr(record, "\nJobId=")))
            *next++ = '\0';
        AUTO_FREE char *state = scontrol_value(record, "JobState");
        AUTO_FREE char *array = scontrol_value(record, "ArrayJobId");
        AUTO_FREE char *task = scontrol_value(record, "ArrayTaskId");
        if (array && task && went_wrong(state)) {
            text_replace(&job->id, text_format("%s_%s", array, task));
            return record;
        }
    }
    return records;
}

static bool ask_controller(struct job *job, const char *slurm_bin, const char *id, bool *is_array)
{
    AUTO_FREE char *records = slurm_command_run(
        slurm_bin, (const char *[]){"scontrol", "show", "job", id, NULL}, SLURM_LIMIT_MS);
    *is_array = !strchr(id, '_') && records && strstr(records, " ArrayJobId=");
    const char *description = choose_record(job, records);
    job->state = scontrol_value(description, "JobState");
    job->exit_code = scontrol_value(description, "ExitCode");
    /* A path may hold spaces, and so has a line of its own. */
    AUTO_STRINGS struct strings lines = strings_split(description, "\n");
    EACH_STRING (line, &lines)
        if (text_starts(*line, "StdOut=") || text_starts(*line, "StdErr=")) {
            AUTO_FREE char *path = expand(strchr(*line, '=') + 1, description);
            add_file(job, path);
        }
    return job->state != NULL;
}

/* Accounting does not always keep the output's name, so Slurm's default is tried. */
static void ask_accounting(struct job *job, const char *slurm_bin, const char *id)
{
    AUTO_FREE char *records = slurm_command_run(
        slurm_bin,
        (const char *[]){"sacct", "--allocations", "--noheader", "--parsable2",
                         "--format=JobID,State,ExitCode,WorkDir", "--jobs", id, NULL},
        SLURM_LIMIT_MS);
    const char *folder = ".";
    for (char *rest = records; rest && !went_wrong(job->state);) {
        char *line = strsep(&rest, "\n");
        const char *name = strsep(&line, "|");
        char *state = strsep(&line, "|");
        const char *exit_code = strsep(&line, "|");
        if (!line || (job->state && !strchr(name, '_')))
            continue;
        text_replace(&job->state, text_copy(strsep(&state, " ")));
        text_replace(&job->exit_code, text_copy(exit_code));
        text_replace(&job->id, text_copy(strchr(name, '_') ? name : id));
        folder = line;
    }
    AUTO_FREE char *path = text_format("%s/slurm-%s.out", folder, job->id);
    if (access(path, F_OK) == 0)
        add_file(job, path);
}

struct job job_find(const char *slurm_bin, const char *id)
{
    struct job job = {.id = text_copy(id)};
    bool is_array = false;
    if (!ask_controller(&job, slurm_bin, id, &is_array)) {
        ask_accounting(&job, slurm_bin, id);
    } else if (is_array && !went_wrong(job.state)) {
        /* The controller forgets an array's early tasks while the later ones run. */
        struct job recorded = {.id = text_copy(id)};
        ask_accounting(&recorded, slurm_bin, id);
        bool knows_more = went_wrong(recorded.state);
        job_clear(knows_more ? &job : &recorded);
        return knows_more ? recorded : job;
    }
    return job;
}

void job_clear(struct job *job)
{
    strings_clear(&job->files);
    free(job->id);
    free(job->state);
    free(job->exit_code);
}
