/* What `explain` reads: rule files and logs. */
#include "lib/logs/ranking.h"
#include "lib/logs/scanner.h"
#include "lib/util/files.h"
#include "tests/fuzz/fuzz.h"

static void explain_input(const struct input *input, const struct rules *rules,
                          struct scanner *scanner)
{
    AUTO_MATCHES struct matches matches = matches_create(rules);
    CLEANUP(unknown_errors_clear) struct unknown_errors unknown_errors = {0};
    CLEANUP(ranking_clear) struct ranking ranking = {0};
    AUTO_FINDINGS struct findings findings = {0};
    CLEANUP(window_close) struct window window = window_open(input->file);
    while (window_advance(&window))
        scanner_search(scanner, &window, "log", &matches, &unknown_errors);
    ranking_add(&ranking, rules, &matches);
    ranking_report(&ranking, &findings);
    unknown_errors_report(&unknown_errors, &findings);
    json_object_put(report_new(&findings));
}

TARGET(rules)
{
    AUTO_RULES struct rules rules = {0};
    AUTO_FREE char *problem = rules_load(&rules, input->path);
    struct scanner *scanner = problem ? NULL : scanner_create(&rules, &problem);
    if (scanner) {
        explain_input(input, &rules, scanner);
        scanner_destroy(scanner);
    }
}

TARGET(logs)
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
    explain_input(input, &rules, scanner);
}
