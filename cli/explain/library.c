#include "cli/explain/library.h"

#include "lib/logs/words.h"
#include "lib/util/files.h"
#include "lib/util/installation.h"

#include <stdlib.h>
#include <string.h>

static void load_folder(struct rules *rules, const char *folder, struct strings *problems)
{
    AUTO_STRINGS struct strings paths = files_matching(folder, "*.rules");
    EACH_STRING (path, &paths) {
        AUTO_FREE char *problem = rules_load(rules, *path);
        if (problem)
            strings_take(problems, text_printable(problem));
    }
}

struct strings library_load_rules(struct rules *rules)
{
    struct strings problems = {0};
    AUTO_FREE char *own = installed(DATA_DIRECTORY "/rules");
    const char *chosen = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    AUTO_FREE char *users = text_empty(chosen)
                                ? text_format("%s/.config/mpi-diag/rules", home ? home : "")
                                : text_format("%s/mpi-diag/rules", chosen);
    load_folder(rules, own, &problems);
    if (!rules->count) {
        strings_take(
            &problems,
            text_format("there are no rules in %s; mpi-diag is not wholly installed", own));
        return problems;
    }
    load_folder(rules, CONFIG_DIRECTORY "/rules", &problems);
    load_folder(rules, users, &problems);
    return problems;
}

char *library_entry(const struct rules *rules, const char *id)
{
    AUTO_FREE char *path = installed(DATA_DIRECTORY "/findings.md");
    AUTO_FREE char *manual = file_read(path, SMALL_FILE_LIMIT);
    AUTO_FREE char *heading = text_format("\n### %s\n", id);
    char *entry = manual ? strstr(manual, heading) : NULL;
    const struct topic *topic = rules_topic(rules, id);
    if (!entry && topic && topic->summary) {
        CLEANUP(words_clear) struct words words = words_for(rules, topic, &(struct facts){0});
        return text_format("%s.\n%s", words.summary, words.remedy);
    }
    if (!entry)
        return NULL;
    entry += strlen(heading);
    char *next = strstr(entry, "\n#");
    if (next)
        *next = '\0';
    return text_copy(text_trim(entry));
}
