#include "lib/logs/ranking.h"

#include "lib/logs/weighing.h"

#include <stdlib.h>

enum { QUOTES_FROM_LESSER_CLUES = 4, RANGES_SHOWN = 4 };

static bool are_alike(const struct clue *a, const struct clue *b)
{
    if (a->weight >= WEIGHT_HARMLESS || b->weight >= WEIGHT_HARMLESS)
        return a->topic == b->topic && a->weight == b->weight;
    return text_equal(a->words.id, b->words.id);
}

static bool quotes_line(const struct strings *quotes, struct position position)
{
    AUTO_FREE char *start = quote_format(&(struct quote){position, ""});
    EACH_STRING (quote, quotes)
        if (text_starts(*quote, start))
            return true;
    return false;
}

/* Takes over what `from` has, and leaves the better of the two in `into`. */
static void merge(struct clue *into, struct clue *from, size_t most_quotes)
{
    /* mpi-diag's own verdict has said it all. */
    if (!into->topic && into->quotes.count) {
        clue_clear(from);
        return;
    }
    if (from->weight < into->weight && !into->is_confirmed) {
        struct clue better = *from;
        *from = *into;
        *into = better;
    }
    EACH_STRING (quote, &from->quotes)
        if (into->quotes.count < most_quotes && !quotes_line(&into->quotes, from->position))
            strings_add_once(&into->quotes, *quote);
    if (from->names_nodes && !into->names_nodes)
        strings_clear(&into->nodes);
    if (from->names_nodes || !into->names_nodes)
        EACH_STRING (node, &from->nodes)
            strings_add(&into->nodes, *node);
    into->names_nodes |= from->names_nodes;
    into->lines += from->lines;
    ranges_merge(&into->ranks, &from->ranks);
    clue_clear(from);
}

static void add_clue(struct ranking *ranking, struct clue *clue, bool failed)
{
    struct ranked_clue *entry = NULL;
    EACH_IN (each, ranking)
        entry = are_alike(&each->clue, clue) ? each : entry;
    const char *file = clue->position.file;
    bool is_new_file = !entry || !text_equal(entry->files.items[entry->files.count - 1], file);
    if (!entry) {
        entry = APPEND(ranking);
        entry->clue = *clue;
    } else if (is_new_file) {
        merge(&entry->clue, clue, smaller((int)entry->clue.quotes.count + 1, EVIDENCE_LIMIT));
    } else {
        merge(&entry->clue, clue, clue->weight < WEIGHT_HARMLESS ? QUOTES_FROM_LESSER_CLUES : 1);
    }
    if (is_new_file)
        strings_add(&entry->files, file);
    entry->job_failed |= failed;
    *clue = (struct clue){0};
}

void ranking_add(struct ranking *ranking, struct scanner *scanner)
{
    struct inquiry inquiry = {.scanner = scanner};
    inquiry_run(&inquiry);
    ranking->job_failed |= inquiry.job_failed;
    ranking->has_message |= inquiry.ending.fatal != NULL;
    const struct line *sign = inquiry.ending.first_sign;
    if (sign && !ranking->first_sign)
        ranking->first_sign = line_quote(sign, QUOTE_BRIEF);
    EACH_IN (clue, &inquiry.clues)
        add_clue(ranking, clue, inquiry.job_failed);
    inquiry_clear(&inquiry);
    scanner_start_next_job(scanner);
}

void ranking_add_verdict(struct ranking *ranking, const struct finding *verdict)
{
    struct clue clue = {.words = {text_copy(verdict->id), text_copy(verdict->summary),
                                  text_copy(verdict->remedy), verdict->blame},
                        .is_confirmed = true,
                        .names_nodes = true,
                        .position.file = "the kept verdict",
                        .lines = 1};
    EACH_STRING (line, &verdict->evidence)
        strings_add(&clue.quotes, *line);
    EACH_STRING (node, &verdict->nodes)
        strings_add(&clue.nodes, *node);
    ranges_merge(&clue.ranks, &verdict->ranks);
    add_clue(ranking, &clue, true);
    ranking->job_failed = ranking->has_message = true;
}

static bool is_cause(const struct ranked_clue *entry)
{
    return entry->clue.weight != WEIGHT_HARMLESS && entry->job_failed;
}

static int best_entry_first(const void *left, const void *right)
{
    const struct ranked_clue *a = left;
    const struct ranked_clue *b = right;
    int order = compare_numbers(is_cause(b), is_cause(a));
    return order ? order : clue_compare(&a->clue, &b->clue);
}

static char *extent_of(const struct ranked_clue *entry)
{
    const struct clue *clue = &entry->clue;
    uint64_t ranks = ranges_size(&clue->ranks);
    AUTO_FREE char *list = clue->ranks.count <= RANGES_SHOWN ? ranges_format(&clue->ranks) : NULL;
    AUTO_STRINGS struct strings parts = {0};
    if (clue->source)
        strings_take(&parts, text_format("at %s", clue->source));
    if (ranks)
        strings_take(&parts, list ? text_format("rank%s %s", plural((long long)ranks), list)
                                  : text_format("%llu ranks", (unsigned long long)ranks));
    if (clue->lines > 1 || clue->weight == WEIGHT_HARMLESS)
        strings_take(&parts, text_format("%llu line%s", (unsigned long long)clue->lines,
                                         plural((long long)clue->lines)));
    if (entry->files.count > 1)
        strings_take(&parts, text_format("in %zu files", entry->files.count));
    if (clue->is_ambiguous)
        strings_add(&parts, "the evidence also fits another cause");
    AUTO_FREE char *joined = strings_join(&parts, "; ");
    return parts.count && clue->topic ? text_format(" (%s)", joined) : text_copy("");
}

static enum severity severity_of(const struct ranking *ranking, const struct ranked_clue *entry)
{
    if (!is_cause(entry))
        return SEVERITY_INFO;
    return entry == ranking->items && entry->clue.weight <= WEIGHT_OUTCOME ? SEVERITY_ERROR
                                                                           : SEVERITY_WARNING;
}

void ranking_report(struct ranking *ranking, struct findings *findings)
{
    if (ranking->count)
        qsort(ranking->items, ranking->count, sizeof *ranking->items, best_entry_first);
    EACH_IN (entry, ranking) {
        const struct clue *clue = &entry->clue;
        AUTO_FREE char *extent = extent_of(entry);
        bool is_guess = clue->weight == WEIGHT_POSSIBLE || clue->weight == WEIGHT_LAST_RESORT;
        struct finding *finding =
            finding_add(findings, clue->words.id, severity_of(ranking, entry), "%s%s%s",
                        is_guess ? "perhaps " : "", clue->words.summary, extent);
        finding->has_table = !clue->topic && clue->quotes.count;
        finding->blame = clue->words.blame;
        finding_remedy(finding, "%s", clue->words.remedy);
        EACH_STRING (line, &clue->quotes)
            finding_evidence(finding, "%s", *line);
        finding_add_nodes(finding, &clue->nodes);
        ranges_merge(&finding->ranks, &clue->ranks);
    }
}

void ranking_clear(struct ranking *ranking)
{
    EACH_IN (entry, ranking) {
        clue_clear(&entry->clue);
        strings_clear(&entry->files);
    }
    free(ranking->items);
    free(ranking->first_sign);
}
