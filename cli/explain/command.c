/* mpi-diag explain: the cause of a failure, from the job's output. */
#include "cli/command.h"
#include "cli/explain/by_job.h"
#include "cli/explain/for_verdict.h"
#include "cli/explain/library.h"
#include "cli/explain/report.h"
#include "lib/messages/output_reading.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

static void read_file(struct reader *reader, const char *path)
{
    char *problem = reader_read_file(reader, path);
    if (problem)
        command_fail("%s", problem);
}

/* job.out for job.err, and job.o12 for job.e12; otherwise NULL. */
static char *output_beside(const char *errors)
{
    for (const char *at = errors + strlen(errors); at >= path_base(errors); at--) {
        if (text_starts(at, "err"))
            return text_format("%.*sout%s", (int)(at - errors), errors, at + 3);
        if (text_starts(at, ".e") && (!at[2] || isdigit((unsigned char)at[2])))
            return text_format("%.*s.o%s", (int)(at - errors), errors, at + 2);
        if (at == errors)
            break;
    }
    return NULL;
}

/* Files may be of different jobs, so that a cause in one must not overrule that in another. */
static int explain_files(const struct rules *rules, char **paths, bool as_json)
{
    static struct reader reader;
    static struct explanation explanation = {.has_output = true};
    reader = reader_create(rules);
    AUTO_JSON json_object *leads = must(json_object_new_object());
    AUTO_JSON json_object *errors_of = must(json_object_new_object());
    for (char **path = paths; *path; path++)
        put_flag(leads, *path, true);
    for (char **path = paths; *path; path++) {
        AUTO_FREE char *output = output_beside(*path);
        if (output && field_flag(leads, output) && !field(errors_of, output) &&
            !field(errors_of, *path)) {
            put_text(errors_of, output, *path);
            put_flag(leads, *path, false);
        }
    }
    for (; *paths; paths++) {
        if (!field_flag(leads, *paths))
            continue;
        read_file(&reader, *paths);
        if (field(errors_of, *paths))
            read_file(&reader, field_text(errors_of, *paths));
        ranking_add(&explanation.ranking, reader.scanner);
    }
    return explanation_print(&explanation, &reader, as_json) ? EXIT_CAUSE_FOUND : 0;
}

static void show_entry(const struct rules *rules, const char *id, bool as_json)
{
    AUTO_FREE char *entry = library_entry(rules, id);
    if (!entry)
        command_fail("no finding has the id '%s'; an id is what stands in brackets, as in [hang]",
                     id);
    AUTO_JSON json_object *report = report_new(&(struct findings){0});
    AUTO_FREE char *text = NULL;
    for (char *rest = entry; rest;) {
        AUTO_FREE char *line = text_printable(strsep(&rest, "\n"));
        text_append(&text, "%s\n", line);
    }
    put_text(report, "id", id);
    put_text(report, "entry", text);
    if (as_json)
        puts(object_pretty(report));
    else
        printf("%s\n\n%s", id, text);
}

static void load_rules(struct rules *rules, const char *more)
{
    AUTO_STRINGS struct strings problems = library_load_rules(rules);
    if (!rules->count)
        command_fail("%s", problems.items[problems.count - 1]);
    EACH_STRING (skipped, &problems)
        command_warn("%s; going on without this file", *skipped);
    char *problem = more ? rules_load(rules, more) : NULL;
    if (problem)
        command_fail("%s", problem);
}

int command_explain(char **argv)
{
    static struct rules rules;
    static struct strings jobs;
    const char *json = NULL;
    const char *last = NULL;
    const char *user = NULL;
    const char *id = NULL;
    const char *more_rules = NULL;
    const char *for_verdict = NULL;
    const struct command_option options[] = {
        {"job", "ID,...", "find these jobs' output, and add how they ended", .values = &jobs},
        {"last", NULL, "the same for your latest job that failed", &last},
        {"user", "NAME", "for root: whose, for --last or a job that Slurm has forgotten", &user},
        {"id", "ID", "print the manual's entry for a finding, such as pmi-mismatch", &id},
        {"rules", "FILE", "apply these rules too", &more_rules},
        {"json", NULL, "report as JSON", &json},
        {FOR_VERDICT, "STATE", NULL, &for_verdict},
        {0}};
    char **paths = command_parse(
        argv, (struct command_syntax){
                  "[FILE...]",
                  "Finds the cause of a failure in a job's output, by default on standard "
                  "input.\nExits with 1 if it finds one, and with 0 if not.",
                  0, COUNT_LIMIT, options, EXIT_USAGE});
    load_rules(&rules, more_rules);
    if (id) {
        id += *id == '[';
        AUTO_FREE char *bare = text_before(id, "]");
        show_entry(&rules, bare, json != NULL);
        return 0;
    }
    if (for_verdict) {
        explain_for_verdict(&rules, paths, text_equal(for_verdict, "failed"));
        return 0;
    }
    if (!jobs.count && !last && !*paths && isatty(STDIN_FILENO))
        command_fail("name the job's output, as in: mpi-diag explain slurm-123.out; or use --last");
    if (!jobs.count && !last)
        return explain_files(&rules, *paths ? paths : (char *[]){"-", NULL}, json != NULL);
    if (user && getuid() != 0)
        command_fail("--user is for root");
    CLEANUP(config_clear) struct config config;
    command_load_config(&config, NULL);
    struct job_question question = {&rules, config.slurm_bin, user, paths, json != NULL};
    if (last)
        strings_take(&jobs, latest_failed_job(&question));
    if (jobs.count > 1 && *paths)
        command_fail("a file can be named for only one job");
    return explain_jobs(&question, &jobs);
}
