#include "cli/health/step.h"

#include "cli/command.h"
#include "cli/each_node.h"
#include "cli/health/ports.h"
#include "lib/slurm/nodes.h"
#include "lib/util/name_index.h"
#include "lib/util/process.h"

#include <stdlib.h>
#include <unistd.h>

struct alike {
    char *line;
    struct strings nodes;
};

struct answers {
    struct alike *items;
    size_t count;
    struct name_index index;
    struct findings findings;
    char *own_verdict;
};

/* A script may run it on some nodes only, or keep each node's answer. */
struct strings health_step_nodes(void)
{
    struct strings nodes = step_nodes();
    if (!process_is_named(getppid(), "slurmstepd") || getenv("SLURM_HET_SIZE") || nodes.count < 2)
        strings_clear(&nodes);
    return nodes;
}

static char *line_of(json_object *answer)
{
    char *line = text_format("%s", field_text(answer, "verdict"));
    EACH_JSON (port, field(answer, "ports")) {
        AUTO_FREE char *text = port_text(port);
        text_append(&line, "; %s %s", field_text(port, "name"), text);
    }
    if (!array_length(field(answer, "ports")))
        text_append(&line, " (no fabric ports)");
    AUTO_STRINGS struct strings providers = field_strings(answer, "providers");
    AUTO_FREE char *list = strings_join(&providers, ", ");
    if (field(answer, "providers"))
        text_append(&line, "; libfabric %s", providers.count ? list : "has no usable provider");
    return line;
}

static void take_answer(json_object *answer, void *argument)
{
    struct answers *answers = argument;
    AUTO_FREE char *line = line_of(answer);
    AUTO_FREE char *own_node = node_own_name();
    size_t place = name_index_place(&answers->index, line, answers->count);
    if (place == answers->count)
        APPEND(answers)->line = text_copy(line);
    strings_add(&answers->items[place].nodes, field_text(answer, "node"));
    findings_read(&answers->findings, answer);
    if (text_equal(field_text(answer, "node"), own_node))
        text_replace(&answers->own_verdict, text_copy(field_text(answer, "verdict")));
}

static int by_size(const void *first, const void *second)
{
    const struct alike *a = first;
    const struct alike *b = second;
    return compare_numbers(b->nodes.count, a->nodes.count);
}

static void show(struct answers *answers)
{
    if (answers->count)
        qsort(answers->items, answers->count, sizeof *answers->items, by_size);
    EACH_IN (alike, answers) {
        AUTO_FREE char *nodes = nodes_fold_briefly(&alike->nodes);
        say("%s: %s", nodes, alike->line);
    }
    findings_fold(&answers->findings);
    findings_print(stdout, &answers->findings, (struct render_style){.info = true});
}

static void answers_clear(struct answers *answers)
{
    EACH_IN (alike, answers) {
        free(alike->line);
        strings_clear(&alike->nodes);
    }
    free(answers->items);
    free(answers->own_verdict);
    name_index_clear(&answers->index);
    findings_clear(&answers->findings);
}

bool health_step_show(const struct strings *nodes, const char *slurm_bin,
                      const struct strings *options, int watch_seconds, enum health_verdict *own)
{
    CLEANUP(answers_clear) struct answers answers = {0};
    ask_each_node(
        nodes,
        (struct node_question){slurm_bin, "health", *options, watch_seconds, take_answer, &answers},
        &answers.findings);
    show(&answers);
    for (*own = HEALTH_HEALTHY; *own < HEALTH_UNKNOWN; (*own)++)
        if (text_equal(answers.own_verdict, health_verdict_name(*own)))
            break;
    return answers.own_verdict != NULL;
}
