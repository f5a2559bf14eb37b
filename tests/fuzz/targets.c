/* libFuzzer's entry for each of the project's parsers. FUZZ_TARGET chooses one. */
#include "daemon/daemon.h"
#include "daemon/ledger_file.h"
#include "lib/delivery/report_file.h"
#include "lib/delivery/step_report.h"
#include "lib/hangs/step_progress.h"
#include "lib/health/history.h"
#include "lib/health/ports_report.h"
#include "lib/health/sample.h"
#include "lib/hfi/psm2.h"
#include "lib/logs/ranking.h"
#include "lib/logs/scanner.h"
#include "lib/policy/memory_kinds.h"
#include "lib/policy/plan.h"
#include "lib/program/mca.h"
#include "lib/slurm/nodes.h"
#include "lib/slurm/time_limit.h"
#include "lib/util/files.h"
#include "lib/verdict/deaths.h"
#include "prolog/job_cpus.h"

#include "lib/health/judge.h"

#include <event2/event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The input as a file too. */
static int input = -1;
static char *input_path;

static void fuzz_requests(const char *text)
{
    static struct daemon daemon;
    if (!daemon.events) {
        daemon.events = event_base_new();
        config_defaults(&daemon.config);
        text_replace(&daemon.config.sysfs, text_copy(getenv("FUZZ_SYSFS")));
        text_replace(&daemon.config.slurm_bin, text_copy("/nonexistent"));
        contexts_open(&daemon.contexts, daemon.events, &daemon.config, &daemon.health);
        health_open(&daemon.health, daemon.events, &daemon.config);
    }
    AUTO_STRINGS struct strings lines = strings_split(text, "\n");
    EACH_STRING (line, &lines) {
        AUTO_JSON json_object *request = object_parse(*line);
        if (field_text(request, "type"))
            json_object_put(daemon_answer(request, &(struct ucred){.pid = 1}, &daemon));
        else if (!daemon.contexts.ledger.jobs.count)
            ledger_from_json(&daemon.contexts.ledger, request);
    }
    ledger_clear(&daemon.contexts.ledger);
}

static void fuzz_reports(const char *text)
{
    CLEANUP(step_report_clear)
    struct step_report report = {.policy = &(struct policy){.verbose = true}};
    CLEANUP(deaths_clear) struct deaths deaths = {0};
    CLEANUP(vigil_clear) struct vigil vigil = {0};
    AUTO_STRINGS struct strings lines = strings_split(text, "\n");
    EACH_STRING (line, &lines) {
        AUTO_JSON json_object *message = object_parse(*line);
        if (!field_text(message, "type"))
            continue;
        step_report_add(&report, message);
        deaths_note(&deaths, message);
        vigil_note(&vigil, message, 1, 1000);
    }
    if (vigil.nodes)
        vigil_judge(&vigil, 1, 1, 2000, &report.unshown);
    vigil_time_limit(&vigil, &report.unshown);
    deaths_judge(&deaths, &report.unshown);
    step_report_compare(&report);
    step_report_note_silence(&report, SEVERITY_WARNING);
    free(step_report_show(&report, 80));
    json_object_put(step_report_json(&report));
}

static void fuzz_words(const char *text)
{
    CLEANUP(policy_clear) struct policy policy = {0};
    AUTO_STRINGS struct strings names = {0};
    AUTO_RANGES struct ranges ranks = {0};
    free(policy_parse(&policy, text));
    free(memory_kinds_problem(text));
    free(report_file_problem(text));
    nodes_expand(&names, text);
    free(nodes_fold_briefly(&names));
    ranges_parse(&ranks, text);
    time_limit_parse(text);
    job_cpus_on_node("n[1-9]", text, "n5");
}

/* Samples are separated by a bar, and each line is FILE=CONTENT below one port. */
static void fuzz_sysfs(const char *text)
{
    static const char *const classes[] = {"infiniband", "cxi", "net"};
    CLEANUP(config_clear) struct config config;
    config_defaults(&config);
    AUTO_JSON json_object *history = history_new();
    AUTO_STRINGS struct strings samples = strings_split(text, "|");
    EACH_STRING (values, &samples) {
        AUTO_FINDINGS struct findings findings = {0};
        AUTO_JSON json_object *sample = json_object_new_object();
        AUTO_JSON json_object *report = json_object_new_object();
        AUTO_STRINGS struct strings lines = strings_split(*values, "\n");
        *APPEND(&lines) = NULL;
        json_object *port = put(sample, "a:1", environment_from(lines.items));
        put_text(port, "class", classes[strlen(text) % COUNT_OF(classes)]);
        put_text(port, "kind", "Omni-Path");
        health_judge(&(struct judgement){&config, history, values - samples.items, &findings},
                     sample);
        put(report, "ports", ports_report(sample));
    }
}

static void fuzz_settings(const char *text)
{
    CLEANUP(config_clear) struct config config;
    AUTO_STRINGS struct strings lines = strings_split(text, "\n");
    free(config_load(&config, input_path));
    AUTO_FREE char *list = mca_text_value(text, "osc", &(int){0});
    free(mca_list_allowing(list, "ucx"));
    free(mca_list_excluding(list, "ofi"));
    *APPEND(&lines) = NULL;
    AUTO_JSON json_object *environment = environment_from(lines.items);
    struct psm2_settings settings = psm2_settings_read(environment);
    psm2_predict(&settings, 36, 19, 1, true);
}

static void explain_input(const struct rules *rules, struct scanner *scanner)
{
    AUTO_MATCHES struct matches matches = matches_create(rules);
    CLEANUP(unknown_errors_clear) struct unknown_errors unknown_errors = {0};
    CLEANUP(ranking_clear) struct ranking ranking = {0};
    AUTO_FINDINGS struct findings findings = {0};
    CLEANUP(window_close) struct window window = window_open(input);
    while (window_advance(&window))
        scanner_search(scanner, &window, "log", &matches, &unknown_errors);
    ranking_add(&ranking, rules, &matches);
    ranking_report(&ranking, &findings);
    unknown_errors_report(&unknown_errors, &findings);
    json_object_put(report_new(&findings));
}

static void fuzz_rules(const char *text)
{
    AUTO_RULES struct rules rules = {0};
    AUTO_FREE char *problem = rules_load(&rules, input_path);
    struct scanner *scanner = problem ? NULL : scanner_create(&rules, &problem);
    if (scanner) {
        explain_input(&rules, scanner);
        scanner_destroy(scanner);
    }
}

static void fuzz_logs(const char *text)
{
    static struct rules rules;
    static struct scanner *scanner;
    if (!scanner) {
        AUTO_STRINGS struct strings paths =
            files_matching(SOURCE_DIRECTORY "/conf/rules", "*.rules");
        EACH_STRING (path, &paths)
            free(rules_load(&rules, *path));
        scanner = must(scanner_create(&rules, &(char *){NULL}));
    }
    explain_input(&rules, scanner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*run)(const char *text);
    } targets[] = {{"requests", fuzz_requests}, {"reports", fuzz_reports},   {"words", fuzz_words},
                   {"sysfs", fuzz_sysfs},       {"settings", fuzz_settings}, {"rules", fuzz_rules},
                   {"logs", fuzz_logs}};
    if (input < 0) {
        input = memfd_create("input", 0);
        input_path = text_format("/proc/self/fd/%d", input);
    }
    if (ftruncate(input, 0) < 0 || pwrite(input, data, size, 0) < 0 ||
        lseek(input, 0, SEEK_SET) < 0)
        abort();
    AUTO_FREE char *text = must(strndup((const char *)data, size));
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (text_equal(getenv("FUZZ_TARGET"), targets[i].name)) {
            targets[i].run(text);
            return 0;
        }
    abort();
}
