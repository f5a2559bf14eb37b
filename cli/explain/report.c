#include "cli/explain/report.h"

#include "cli/command.h"
#include "lib/logs/unexplained.h"

enum { OTHER_CAUSES_SHOWN = 3, NOISES_SHOWN = 4 };

static void put_printable(json_object *object, const char *key, const char *text)
{
    AUTO_FREE char *printable = text_printable_or_null(text);
    put_text(object, key, printable);
}

static void print_json(const struct explanation *explanation, const struct findings *findings,
                       uint64_t lines)
{
    AUTO_JSON json_object *report = report_new(findings);
    EACH_IN (entry, &explanation->ranking) {
        json_object *item = json_object_array_get_idx(field(report, "findings"),
                                                      (size_t)(entry - explanation->ranking.items));
        AUTO_STRINGS struct strings files = {0};
        EACH_STRING (file, &entry->files)
            strings_take(&files, text_printable(*file));
        put_printable(item, "file", entry->clue.position.file);
        put_number(item, "line", (int64_t)entry->clue.position.line);
        put_number(item, "count", (int64_t)entry->clue.lines);
        put_strings(item, "files", &files);
    }
    put_number(report, "lines", (int64_t)lines);
    put_printable(report, "job_id", explanation->job.id);
    put_printable(report, "job_state", explanation->job.state);
    put_printable(report, "job_exit_code", explanation->job.exit_code);
    puts(object_pretty(report));
}

static void print_part(const char *title, const struct finding *first, size_t count, size_t most,
                       size_t quotes)
{
    if (count && title)
        say("%s", title);
    for (size_t i = 0; i < count && i < most; i++) {
        struct finding brief = first[i];
        if (!brief.has_table && brief.evidence.count > quotes)
            brief.evidence.count = quotes;
        findings_print(stdout, &(struct findings){&brief, 1}, (struct render_style){true, true, 0});
    }
    if (count > most)
        say("    ... and %zu more; --json has them all", count - most);
}

static void print_text(const struct explanation *explanation, const struct findings *findings,
                       bool has_cause, uint64_t lines)
{
    const struct ranking *ranking = &explanation->ranking;
    size_t causes = 0;
    EACH_IN (entry, ranking)
        causes += entry->clue.weight < WEIGHT_HARMLESS;
    if (explanation->job.state)
        say("Job %s: %s, exit code %s", explanation->job.id, explanation->job.state,
            explanation->job.exit_code ? explanation->job.exit_code : "unknown");
    else if (explanation->job.id)
        say("Job %s", explanation->job.id);
    EACH_STRING (path, &explanation->files)
        say("Its output: %s", *path);
    if (!has_cause && !explanation->has_output)
        say("Its output could not be read, and Slurm's records show no cause.");
    else if (!has_cause)
        say("No cause found in %llu line%s%s.", (unsigned long long)lines, plural((long long)lines),
            ranking->job_failed ? ", although the job was stopped or failed" : "");
    if (!has_cause && ranking->first_sign && explanation->has_output) {
        say("    %s", ranking->first_sign);
        say("The reason may be in the program's own log files, or where its output was "
            "redirected.");
    }
    if (!findings->count)
        return;
    print_part("Most likely cause:", findings->items, has_cause, 1, EVIDENCE_LIMIT);
    print_part(has_cause ? "Other possible causes:" : "If the job did fail:",
               findings->items + has_cause, causes - has_cause, OTHER_CAUSES_SHOWN, 1);
    print_part(NULL, findings->items + ranking->count, findings->count - ranking->count, 1,
               EVIDENCE_LIMIT);
    print_part("Harmless:", findings->items + causes, ranking->count - causes, NOISES_SHOWN, 1);
}

static void name_slow_rules(const struct rules *rules)
{
    EACH_IN (rule, rules)
        if (pattern_gave_up(rule->regex) || pattern_gave_up(rule->near))
            command_warn("%s: the rule took too long, and was given up", rule->place);
}

bool explanation_print(struct explanation *explanation, const struct reader *reader, bool as_json)
{
    AUTO_FINDINGS struct findings findings = {0};
    name_slow_rules(reader->scanner->rules);
    ranking_report(&explanation->ranking, &findings);
    bool has_cause = findings.count && findings.items->severity <= SEVERITY_WARNING;
    /* Where the cause is a guess, or only says how the job ended, its own lines may say more. */
    if (!has_cause || (explanation->ranking.items->clue.weight >= WEIGHT_OUTCOME &&
                       !explanation->ranking.has_message))
        unexplained_report(reader->scanner, &findings);
    if (as_json)
        print_json(explanation, &findings, reader->lines);
    else
        print_text(explanation, &findings, has_cause, reader->lines);
    return has_cause;
}
