#include "lib/logs/story.h"

#include "lib/report/finding.h"
#include "lib/report/ids.h"

#include <stdlib.h>

enum { LAST_WORDS = 5, LINES_QUOTED = EVIDENCE_LIMIT - 1, BYTES_QUOTED_WHOLE = 2 * QUOTE_WHOLE };

struct selection {
    struct pick {
        const struct line *line;
        bool is_whole;
    } picks[LINES_QUOTED];
    size_t count, bytes;
};

static bool ran_until_stopped(const struct inquiry *inquiry)
{
    const struct line *stop = inquiry->ending.stop;
    return stop && !facts_have_before(&inquiry->facts, ID_APP_ABORT "," ID_RANK_EXITED,
                                      stop->position.order);
}

static bool program_stopped_itself(const struct inquiry *inquiry)
{
    const struct message *fatal = inquiry->ending.fatal;
    if (fatal->head->is_in_traceback)
        return true;
    if (fatal->is_foreign || (fatal->alarm < ALARM_FATAL && ran_until_stopped(inquiry)))
        return false;
    struct forms *forms = inquiry->scanner->forms;
    if (facts_have(&inquiry->facts, ID_APP_ABORT))
        return true;
    if (fatal->alarm < ALARM_ERROR)
        return false;
    return facts_have(&inquiry->facts, ID_RANK_EXITED) ||
           forms_has(forms, FORM_STOPS_ITSELF, fatal->head->reading.body) ||
           (fatal->alarm == ALARM_FATAL && !message_is_terse(fatal, forms));
}

void story_facts_add(struct inquiry *inquiry)
{
    const struct message *fatal = inquiry->ending.fatal;
    if (fatal && fatal->alarm == ALARM_FATAL && program_stopped_itself(inquiry) &&
        (!fatal->reason->rule || fatal->reason->rule->weight > WEIGHT_LIKELY))
        *APPEND(&inquiry->facts) =
            (struct fact){ID_APP_ABORT, fatal->last->position.order + span_size(fatal->last->text)};
}

static void pick(struct selection *selection, const struct line *line)
{
    for (size_t i = 0; i < selection->count; i++)
        if (selection->picks[i].line->kind == line->kind)
            return;
    if (selection->count < LINES_QUOTED) {
        selection->bytes +=
            span_size(line->text) < QUOTE_WHOLE ? span_size(line->text) : QUOTE_WHOLE;
        selection->picks[selection->count++] =
            (struct pick){line, selection->bytes <= BYTES_QUOTED_WHOLE};
    }
}

/* Each message's reason comes before more lines of any. */
static void pick_messages(struct selection *selection, const struct message *messages, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pick(selection, messages[i].reason);
    for (size_t i = 0; i < count; i++)
        for (size_t line = 1; line < messages[i].count; line++)
            pick(selection, messages[i].lines[line]);
}

static int in_order(const void *left, const void *right)
{
    return compare_numbers(((const struct pick *)left)->line->position.order,
                           ((const struct pick *)right)->line->position.order);
}

static void quote_selection(struct strings *quotes, struct selection *selection)
{
    qsort(selection->picks, selection->count, sizeof *selection->picks, in_order);
    for (const struct pick *each = selection->picks; each < selection->picks + selection->count;
         each++)
        strings_take(quotes, line_quote(each->line, each->is_whole ? QUOTE_WHOLE : QUOTE_BRIEF));
}

/* The kinds know all of the log, but only its error-like lines. */
static void place(struct inquiry *inquiry, struct clue *clue, const struct message *fatal)
{
    struct scanner *scanner = inquiry->scanner;
    struct places places = {0};
    uint64_t copies = 0;
    EACH_IN (line, &inquiry->transcript)
        if (line->reading.role == ROLE_TEXT && line->kind == fatal->kind) {
            struct origin origin = {0};
            origin_find(&origin, scanner->rules, line->text, line->reading.body.start);
            places_add(&places, &scanner->atlas, origin);
            copies++;
        }
    places_list_nodes(&places, &scanner->atlas, &clue->nodes);
    places_list_ranks(&places, &clue->ranks);
    places_clear(&places, &scanner->atlas);
    const struct line *lines[] = {fatal->reason, fatal->head};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct shape shape;
        shape_read(&shape, lines[i]->text);
        const struct kind *kind = kinds_find(&scanner->kinds, shape.hash);
        if (!kind || kind->jobs > 1)
            continue;
        places_list_nodes(&kind->places, &scanner->atlas, &clue->nodes);
        places_list_ranks(&kind->places, &clue->ranks);
        copies = kind->lines > copies ? kind->lines : copies;
        break;
    }
    clue->lines = copies;
}

static bool is_within(const struct clue *clue, const struct message *message)
{
    return clue->position.order >= message->head->position.order &&
           clue->position.order <= message->last->position.order + span_size(message->last->text);
}

/* Whether a rule's clue says more than the fatal message would under `id`. */
static bool says_more(const struct clue *clue, const struct message *fatal, const char *id)
{
    static const char sequels[] = ID_APP_ABORT "," ID_HANG "," ID_POSSIBLE_HANG "," ID_OUT_OF_MEMORY
                                               "," ID_RANK_KILLED "," ID_TIME_LIMIT;
    if (clue->weight <= WEIGHT_LIKELY)
        return true;
    if (clue->weight > WEIGHT_LAST_RESORT || text_equal(clue->words.id, id))
        return false;
    bool is_earlier_death = clue->weight != WEIGHT_POSSIBLE &&
                            clue->position.order < fatal->head->position.order &&
                            !text_equal(clue->words.id, ID_APP_ABORT);
    return fatal->alarm < ALARM_ERROR || is_earlier_death ||
           (fatal->alarm == ALARM_ERROR && clue->weight != WEIGHT_POSSIBLE &&
            text_equal(id, ID_FATAL_MESSAGE) && !list_has(sequels, clue->words.id));
}

/* A clue of its own, unless some rule or mpi-diag has said what the message is. */
static void add_fatal_clue(struct inquiry *inquiry)
{
    const struct message *fatal = inquiry->ending.fatal;
    const char *id = program_stopped_itself(inquiry) ? ID_APP_ABORT : ID_FATAL_MESSAGE;
    bool is_firm =
        fatal->alarm == ALARM_FATAL ||
        (fatal->alarm == ALARM_ERROR &&
         (inquiry->ending.first_sign || progress_after(&inquiry->transcript, fatal->last) <= 1));
    struct clue *same = NULL;
    EACH_IN (clue, &inquiry->clues) {
        if (says_more(clue, fatal, id))
            return;
        if (!same && text_equal(clue->words.id, id) && clue->weight == WEIGHT_OUTCOME)
            same = clue;
    }
    EACH_IN (hint, &inquiry->clues)
        if (hint->weight == WEIGHT_POSSIBLE && is_firm && is_within(hint, fatal)) {
            hint->is_confirmed = true;
            return;
        }
    const struct topic *topic = rules_topic(inquiry->scanner->rules, id);
    if (!topic || (!same && !fatal->alarm && !facts_have(&inquiry->facts, ID_RANK_EXITED)))
        return;
    if (fatal->head->is_in_traceback)
        topic = rules_variant(inquiry->scanner->rules, id, "python");
    struct clue *clue = same && !same->topic ? same : APPEND(&inquiry->clues);
    if (!clue->words.id)
        *clue = (struct clue){.words = words_for(inquiry->scanner->rules, topic, &inquiry->facts),
                              .topic = topic,
                              .weight = is_firm || same ? WEIGHT_OUTCOME : WEIGHT_POSSIBLE};
    clue->position = fatal->reason->position;
    /* Before whatever else its own lines say of the end. */
    clue->position.order = fatal->head->position.order;
    place(inquiry, clue, fatal);
}

static const struct message *message_at(const struct inquiry *inquiry, const struct line *line)
{
    EACH_IN (message, &inquiry->messages)
        for (size_t i = 0; i < message->count; i++)
            if (message->lines[i] == line && message->head <= line)
                return message;
    return NULL;
}

static void quote_for(struct inquiry *inquiry, struct clue *leader)
{
    const struct ending *ending = &inquiry->ending;
    const struct line *line = transcript_line_at(&inquiry->transcript, leader->position.order);
    const struct message *own = line ? message_at(inquiry, line) : NULL;
    bool is_by_rule = leader->topic && leader->quotes.count;
    struct selection selection = {0};
    if (is_by_rule && line) {
        pick(&selection, line);
        strings_clear(&leader->quotes);
    }
    if (is_by_rule && own)
        pick(&selection, own->reason);
    /* A cause that a rule knows needs no second opinion from lesser lines. */
    if (leader->weight > WEIGHT_LIKELY)
        pick_messages(&selection, ending->story, ending->count);
    else if (ending->fatal && ending->fatal->alarm >= ALARM_ERROR &&
             !(ending->fatal->reason->rule && ending->fatal->reason->rule->weight <= WEIGHT_LIKELY))
        pick(&selection, ending->fatal->reason);
    for (size_t i = 0; is_by_rule && own && i < own->count && i < 3; i++)
        pick(&selection, own->lines[i]);
    if (!is_by_rule && leader->topic && ending->first_sign && ending->fatal &&
        ending->fatal->alarm < ALARM_ERROR)
        pick(&selection, ending->first_sign);
    struct selection last_words = {0};
    for (size_t i = 0; i < selection.count && last_words.count < LAST_WORDS; i++)
        if (selection.picks[i].line->reading.role != ROLE_AFTERMATH)
            pick(&last_words, selection.picks[i].line);
    quote_selection(&leader->last_words, &last_words);
    quote_selection(&leader->quotes, &selection);
    leader->is_exception = line && line->is_in_traceback;
    if (leader->topic && line)
        leader->source = source_near(inquiry->scanner->forms, line);
}

void story_tell(struct inquiry *inquiry)
{
    if (inquiry->ending.fatal)
        add_fatal_clue(inquiry);
    clues_sort(&inquiry->clues);
    if (inquiry->clues.count && inquiry->clues.items->weight < WEIGHT_HARMLESS)
        quote_for(inquiry, inquiry->clues.items);
}
