#include "lib/report/render.h"

#include "lib/slurm/nodes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { VARIANTS_SHOWN = 4, NARROWEST = 40 };
static const char INDENT[] = "    ";

static void append_wrapped(char **text, const char *line, int width)
{
    size_t room = width >= NARROWEST ? (size_t)width - 1 : SIZE_MAX;
    for (bool first = true; strlen(line) > room; first = false) {
        const char *space = memrchr(line, ' ', room + 1);
        if (!space && !(space = strchr(line, ' ')))
            break;
        text_append(text, "%.*s\n%s", (int)(space - line), line, INDENT);
        line = space + 1;
        room -= first ? strlen(INDENT) : 0;
    }
    text_append(text, "%s\n", line);
}

static char *heading(const struct finding *finding, const struct strings *nodes)
{
    AUTO_FREE char *folded = nodes_fold_briefly(nodes);
    return text_format("mpi-diag: %s [%s] %s%s", severity_name(finding->severity), finding->id,
                       folded, nodes->count ? ": " : "");
}

static void append_finding(char **text, const struct finding *finding, struct render_style style)
{
    AUTO_FREE char *line = heading(finding, &finding->nodes);
    text_append(&line, "%s", finding->summary);
    if (*finding->remedy)
        text_append(&line, "%s %s", finding->severity == SEVERITY_FIXED ? ";" : ".",
                    finding->remedy);
    append_wrapped(text, line, style.width);
    if (style.evidence || finding->has_table)
        EACH_STRING (evidence, &finding->evidence)
            text_append(text, "%s%s\n", INDENT, *evidence);
}

static void append_variants(char **text, const struct findings *list, const struct finding *first,
                            struct render_style style)
{
    AUTO_STRINGS struct strings other_nodes = {0};
    size_t variants = 0;
    for (const struct finding *finding = first; finding < list->items + list->count; finding++) {
        if (finding->severity != first->severity || !text_equal(finding->id, first->id))
            continue;
        if (++variants <= VARIANTS_SHOWN)
            append_finding(text, finding, style);
        else
            EACH_STRING (node, &finding->nodes)
                strings_add(&other_nodes, *node);
    }
    if (variants > VARIANTS_SHOWN) {
        AUTO_FREE char *line = heading(first, &other_nodes);
        text_append(&line, "%zu more of this kind; the JSON report has them all",
                    variants - VARIANTS_SHOWN);
        append_wrapped(text, line, style.width);
    }
}

char *findings_render(const struct findings *list, struct render_style style)
{
    char *text = text_copy("");
    AUTO_STRINGS struct strings kinds_shown = {0};
    EACH_FINDING (finding, list) {
        AUTO_FREE char *kind = text_format("%d %s", finding->severity, finding->id);
        if ((finding->severity == SEVERITY_INFO && !style.info) ||
            strings_contain(&kinds_shown, kind))
            continue;
        strings_add(&kinds_shown, kind);
        append_variants(&text, list, finding, style);
    }
    return text;
}

int terminal_width(FILE *stream)
{
    struct winsize terminal;
    return ioctl(fileno(stream), TIOCGWINSZ, &terminal) == 0 ? terminal.ws_col : 0;
}

void findings_print(FILE *stream, const struct findings *list, struct render_style style)
{
    style.width = terminal_width(stream);
    AUTO_FREE char *text = findings_render(list, style);
    fputs(text, stream);
    fflush(stream);
}
