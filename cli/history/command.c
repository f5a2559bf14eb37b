/* mpi-diag history: what failed, across jobs. */
#include "cli/command.h"
#include "cli/history/one_job.h"
#include "cli/history/views.h"
#include "cli/history/words.h"
#include "lib/history/folder.h"
#include "lib/history/reader.h"
#include "lib/history/since.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_NO_RECORDS = 1, SILENT_INPUT_MS = 2000 };

struct question {
    char **sources;
    struct history_reader reader;
    json_object *report;
    bool as_text;
};

static void read_file(struct history_reader *reader, const char *path, bool is_listed)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC | (is_listed ? O_NONBLOCK : 0));
    /* A daemon may have rotated it since the folder was listed. */
    if (file < 0 && is_listed && errno == ENOENT)
        return;
    if (file < 0 || !history_read(reader, file))
        command_fail("%s: %m%s", path,
                     errno == EACCES ? "; records are for root, and the [history] group" : "");
}

static void read_source(struct history_reader *reader, const char *path)
{
    struct stat status;
    if (text_equal(path, "-")) {
        if (!history_read(reader, STDIN_FILENO))
            command_fail("standard input: %m");
    } else if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        if (access(path, R_OK | X_OK) < 0)
            command_fail("%s: %m", path);
        AUTO_STRINGS struct strings files = files_matching(path, HISTORY_FILES);
        EACH_STRING (file, &files)
            if (stat(*file, &status) < 0 ||
                (S_ISREG(status.st_mode) && status.st_mtime >= reader->since))
                read_file(reader, *file, true);
    } else {
        read_file(reader, path, false);
    }
}

/* Under cron, standard input is a pipe that brings nothing. Under ssh, it does not end either. */
static void read_default(struct history_reader *reader)
{
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISREG(input.st_mode))) {
        if (!wait_ready(STDIN_FILENO, POLLIN, deadline_in(SILENT_INPUT_MS)))
            command_warn("waiting for records on standard input; to read [history] dir instead, "
                         "press Ctrl-D or add </dev/null");
        read_source(reader, "-");
    }
    if (reader->bytes)
        return;
    CLEANUP(config_clear) struct config config;
    command_load_config(&config, NULL);
    if (!*config.history_dir)
        command_fail("[history] dir is empty; name a folder or a file, or - for standard input");
    read_source(reader, config.history_dir);
}

static void read_all(struct question *question, void (*take)(const struct entry *, void *),
                     void *context)
{
    struct history_reader *reader = &question->reader;
    reader->take = take;
    reader->context = context;
    if (!*question->sources)
        read_default(reader);
    for (char **source = question->sources; *source; source++)
        read_source(reader, *source);
    reader->context = NULL;
    put_number(question->report, "since", reader->since);
    put_number(question->report, "records", reader->records);
    put_number(question->report, "unreadable", reader->unreadable);
    if (reader->unreadable)
        command_warn("passed over %lld line%s with no whole record of a known schema",
                     (long long)reader->unreadable, plural(reader->unreadable));
}

/* False if there is nothing to show. */
static bool show_period(const struct question *question, bool has_records)
{
    AUTO_FREE char *start = local_time_text(question->reader.since);
    if (question->as_text && question->reader.since)
        say("%s %s", has_records ? "Since" : "No records since", start);
    else if (question->as_text && !has_records)
        say("No records");
    return question->as_text && has_records;
}

static bool answer_by_jobs(struct question *question, void (*show)(json_object *))
{
    CLEANUP(past_jobs_clear)
    struct past_jobs jobs = past_jobs_create((int)localtime(&(time_t){time(NULL)})->tm_gmtoff);
    read_all(question, past_jobs_take, &jobs);
    if (jobs.is_overfull)
        command_warn("there are too many different ids or users, so some are left out");
    CLEANUP(summary_clear) struct summary summary = summary_of(&jobs);
    summary_put(question->report, &summary);
    if (show_period(question, summary.all.jobs))
        show(question->report);
    return summary.all.jobs;
}

static bool answer_by_node(struct question *question)
{
    CLEANUP(suspects_clear) struct suspects suspects = suspects_create();
    read_all(question, suspects_take, &suspects);
    suspects_rank(&suspects);
    suspects_put(question->report, &suspects);
    if (show_period(question, suspects.count))
        suspects_show(question->report);
    return suspects.count;
}

static bool answer_for_job(struct question *question, const char *id)
{
    long long number = 0;
    if (!text_to_number(id, 1, UINT32_MAX, &number))
        command_fail("--job: expected a job's own number, as in sacct's JobIDRaw, not '%s'", id);
    CLEANUP(one_job_clear) struct one_job job = {.id = (uint32_t)number};
    read_all(question, one_job_take, &job);
    bool is_known = one_job_put(question->report, &job);
    if (show_period(question, is_known))
        one_job_show(question->report);
    return is_known;
}

int command_history(char **argv)
{
    const char *json = NULL;
    const char *since = NULL;
    const char *by = NULL;
    const char *job = NULL;
    const struct command_option options[] = {
        {"since", "TIME", "such as 12h, 7d, 4w, 2026-03-01 or all; 7d, and 28d by node", &since},
        {"by", "WHAT", "cause (the default), user or node", &by},
        {"job", "ID", "what happened to that job", &job},
        {"json", NULL, "report as JSON", &json},
        {0}};
    char **sources = command_parse(
        argv,
        (struct command_syntax){"[DIR|FILE...]",
                                "Tells what failed, from the nodes' records: by default "
                                "those piped in, or else\nthose in [history] dir. Exits with 1 "
                                "if there are none.",
                                0, INT_MAX, options, EXIT_USAGE});
    if (by && (job || !list_has("cause,user,node", by)))
        command_fail(job ? "--by and --job exclude each other"
                         : "--by: expected cause, user or node");
    if (!since)
        since = job ? "all" : text_equal(by, "node") ? "28d" : "7d";
    AUTO_JSON json_object *report = report_new(&(struct findings){0});
    struct question question = {.sources = sources, .report = report, .as_text = !json};
    if (!since_parse(since, time(NULL), &question.reader.since))
        command_fail("--since: expected a time such as 12h, 7d, 2026-03-01 or all, not '%s'",
                     since);

    bool has_records = false;
    if (job)
        has_records = answer_for_job(&question, job);
    else if (text_equal(by, "node"))
        has_records = answer_by_node(&question);
    else
        has_records = answer_by_jobs(&question, text_equal(by, "user") ? summary_show_users
                                                                       : summary_show_causes);
    if (json)
        puts(object_pretty(report));
    return has_records ? 0 : EXIT_NO_RECORDS;
}
