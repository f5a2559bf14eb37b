#include "lib/logs/messages.h"

#include "lib/util/files.h"

#include <stdlib.h>

enum {
    ENOUGH_WORDS = 3,
    LAST_WORDS = 3, /* lines */
    LINES_FOLLOWED = 40,
    PLAIN_LINES_FOLLOWED = 5,
    FRAMES_FOLLOWED = 300,
    ROUTINE_REPEATS = 3,
    ROUTINE_GAP = 3,
    ROUTINE_SPAN = 60,
};

/* A line that ends in a colon announces the reason, however many words it has. */
static bool announces(const struct line *line)
{
    return span_size(line->reading.body) && line->reading.body.end[-1] == ':';
}

static int words_in(struct forms *forms, const struct line *line)
{
    return forms_count_content(forms, line->reading.body, ENOUGH_WORDS - announces(line));
}

static bool has_kind(const struct message *message, const struct line *line)
{
    for (size_t i = 0; i < message->count; i++)
        if (message->lines[i]->kind == line->kind)
            return true;
    return false;
}

static void add_line(struct message *message, const struct line *line)
{
    if (message->count < MESSAGE_LINES && !has_kind(message, line))
        message->lines[message->count++] = line;
}

static void set_reason(struct message *message, const struct line *line)
{
    size_t place = 0;
    while (place < message->count && message->lines[place] != line)
        place++;
    if (place == message->count && message->count < MESSAGE_LINES)
        message->count++;
    for (place = place < MESSAGE_LINES ? place : MESSAGE_LINES - 1; place; place--)
        message->lines[place] = message->lines[place - 1];
    message->reason = message->lines[0] = line;
}

/* MPICH lists the calls from the outermost to the one that failed. */
static void follow_stack(struct message *message, struct forms *forms, struct line *line)
{
    for (; line && forms_has(forms, FORM_STACK_ENTRY, line->reading.body); line = line->next) {
        const char *words = forms_group(forms, FORM_STACK_ENTRY, "words").start;
        line->is_in_error = true;
        message->last = line;
        message->is_victim |= line->is_victim;
        message->is_foreign = true;
        if (words && !has_kind(message, line))
            set_reason(message, line);
    }
}

static bool starts_another(const struct message *message, const struct line *line, bool has_reason)
{
    enum role role = line->reading.role;
    if (role == ROLE_WARNING || role == ROLE_OWN || (role == ROLE_AFTERMATH && !line->is_victim))
        return true;
    /* Its box is closed, however short the reason was. */
    if (role == ROLE_FENCE && message->is_fenced && message->count > 1)
        return true;
    if (line->is_in_traceback || role == ROLE_FRAME || role == ROLE_FENCE)
        return has_reason || line->is_in_traceback;
    if (role == ROLE_BLANK)
        return has_reason && !line->reading.is_tagged && !message->is_fenced;
    return has_reason && line->is_victim && !message->head->is_in_traceback;
}

static bool resumes_output(const struct line *head, const struct line *line)
{
    for (int steps = 0; (head = head->previous) && steps < LINES_FOLLOWED; steps++)
        if (head->kind == line->kind && !head->is_in_error)
            return true;
    return false;
}

static bool continues_reason(const struct message *message, const struct line *line, int words,
                             int plain_lines)
{
    const struct line *head = message->head;
    if (!words || resumes_output(head, line) ||
        (!line->reading.alarm && line - line->previous > LINES_FOLLOWED &&
         !line->reading.is_tagged))
        return false;
    if (message->is_fenced || head->is_help_text || line->reading.is_tagged || line->reading.alarm)
        return true;
    /* Shells and libraries say it in one line, and an exception in few. */
    return words == ENOUGH_WORDS && !(head->is_foreign && message->alarm < ALARM_FATAL) &&
           (!head->is_in_traceback || plain_lines <= 1);
}

/* A heading such as "Fatal error:" has its reason below; a reason may run on for some lines. */
static void follow(struct message *message, struct forms *forms, struct line *head)
{
    bool has_reason = words_in(forms, head) == ENOUGH_WORDS || head->is_in_traceback;
    bool has_copies = false;
    int plain_lines = 0;
    struct line *line = head->next;
    for (int steps = 0; line && steps < LINES_FOLLOWED; line = line->next, steps++) {
        if (forms_has(forms, FORM_STACK_ENTRY, line->reading.body) && line->reading.alarm) {
            follow_stack(message, forms, line);
            return;
        }
        if (starts_another(message, line, has_reason)) {
            /* A rule knows what the exception was, and has the say. */
            message->is_victim |= !has_reason && forms_has(forms, FORM_WHAT, line->reading.body);
            return;
        }
        if (line->reading.role != ROLE_TEXT)
            continue;
        /* Other ranks print it too. Without that, a line that repeats is the program going on. */
        has_copies |= line->kind == head->kind;
        if (!has_copies && !line->reading.alarm && has_kind(message, line) && has_reason)
            return;
        bool is_plain = line->reading.alarm < ALARM_ERROR && !has_kind(message, line);
        int words = words_in(forms, line);
        if (is_plain && (++plain_lines > PLAIN_LINES_FOLLOWED * (has_reason ? 1 : 2) ||
                         (has_reason && !continues_reason(message, line, words, plain_lines))))
            return;
        line->is_in_error = true;
        message->last = line;
        message->is_victim |= line->is_victim;
        message->is_foreign |= line->is_foreign && !has_reason;
        message->alarm = larger(message->alarm, line->reading.alarm);
        if (words || line->rule || (!has_reason && announces(line->previous)))
            add_line(message, line);
        if (!has_reason && words > words_in(forms, message->reason))
            set_reason(message, line);
        has_reason |= words == ENOUGH_WORDS || (words && line->reading.alarm >= ALARM_ERROR);
    }
}

/* Adds the sentences that lead up to `line`, as far back as their paragraph goes. */
static void add_lines_before(struct message *message, struct forms *forms, const struct line *line,
                             int most)
{
    bool has_begun = false;
    line = line->previous;
    for (int steps = 0; line && most && steps < LINES_FOLLOWED; line = line->previous, steps++) {
        bool is_text = line->reading.role == ROLE_TEXT || line->reading.role == ROLE_WARNING;
        bool is_sentence = is_text && !line->is_victim && words_in(forms, line) >= 2;
        most -= is_text && !is_sentence;
        if (has_begun && line->reading.role == ROLE_FENCE)
            return;
        if (!is_sentence || has_kind(message, line))
            continue;
        add_line(message, line);
        has_begun = true;
        most--;
    }
}

bool message_is_terse(const struct message *message, struct forms *forms)
{
    return message->reason == message->head && words_in(forms, message->reason) < 2;
}

static bool is_fenced(const struct line *line)
{
    for (int steps = 0; line && steps < PLAIN_LINES_FOLLOWED + 3; line = line->previous, steps++)
        if (line->reading.role == ROLE_FENCE)
            return true;
    return false;
}

static struct message read_message(struct forms *forms, struct line *head)
{
    struct message message = {.alarm = head->reading.alarm,
                              .head = head,
                              .last = head,
                              .is_victim = head->is_victim,
                              .is_foreign = head->is_foreign,
                              .is_fenced = is_fenced(head)};
    set_reason(&message, head);
    if (message.alarm >= ALARM_ERROR) {
        head->is_in_error = true;
        follow(&message, forms, head);
        if (message_is_terse(&message, forms) && !head->is_in_traceback)
            add_lines_before(&message, forms, head, LAST_WORDS);
    }
    message.kind = message.reason->kind;
    return message;
}

static void find_routine(struct messages *messages)
{
    CLEANUP(name_index_clear) struct name_index kinds = {0};
    AUTO_FREE struct {
        uint64_t since, progress;
        int repeats;
    } *seen = allocate(messages->count * sizeof *seen);
    for (int pass = 0; pass < 2; pass++)
        EACH_IN (message, messages) {
            AUTO_FREE char *name = text_format("%llx", (unsigned long long)message->kind);
            size_t place = name_index_place(&kinds, name, (size_t)(message - messages->items));
            if (pass) {
                message->is_routine = seen[place].repeats > ROUTINE_REPEATS &&
                                      seen[place].progress > seen[place].since + ROUTINE_SPAN &&
                                      message->alarm < ALARM_FATAL;
                continue;
            }
            seen[place].since = seen[place].repeats ? seen[place].since : message->head->progress;
            seen[place].repeats += !seen[place].repeats ||
                                   message->head->progress >= seen[place].progress + ROUTINE_GAP;
            seen[place].progress = message->last->progress;
        }
}

struct messages messages_gather(struct transcript *transcript, struct forms *forms)
{
    struct messages messages = {0};
    EACH_IN (line, transcript)
        if (line->reading.alarm && !line->is_in_error)
            *APPEND(&messages) = read_message(forms, line);
    transcript_measure(transcript);
    find_routine(&messages);
    return messages;
}

struct message message_before(const struct transcript *transcript, struct forms *forms,
                              const struct line *end)
{
    struct message message = {0};
    add_lines_before(&message, forms, end, LAST_WORDS);
    /* A launcher or a library speaks for the rank, under another prefix than the rank's. */
    for (const struct line *line = end;
         !message.count && line > transcript->items && end - line < PLAIN_LINES_FOLLOWED; line--)
        if (line[-1].reading.speaker != end->reading.speaker)
            add_lines_before(&message, forms, &(struct line){.previous = (struct line *)line - 1},
                             LAST_WORDS);
    message.head = message.reason = message.last = *message.lines;
    return message;
}

static char *own_source_in(struct forms *forms, const struct line *line)
{
    enum form form = line->is_in_traceback ? FORM_PYTHON_FRAME : FORM_SOURCE;
    if (!forms_has(forms, form, line->reading.body))
        return NULL;
    struct span file = forms_group(forms, form, "file");
    struct span number = forms_group(forms, form, "line");
    AUTO_FREE char *path = span_copy(file);
    return forms_has(forms, FORM_LIBRARY_FILE, file)
               ? NULL
               : text_format("%s:%.*s", path_base(path), (int)span_size(number), number.start);
}

char *source_near(struct forms *forms, const struct line *line)
{
    bool upwards = line->is_in_traceback;
    char *source = NULL;
    if (line->previous && forms_has(forms, FORM_SOURCE_HEADING, line->previous->reading.body))
        return own_source_in(forms, line->previous);
    for (int steps = 0; !source && steps < FRAMES_FOLLOWED; steps++) {
        line = upwards ? line->previous : line->next;
        if (!line || (upwards ? !line->is_in_traceback : line->reading.role == ROLE_TEXT))
            break;
        if (line->reading.role == ROLE_FRAME && line->is_in_traceback == upwards)
            source = own_source_in(forms, line);
    }
    return source;
}

void messages_clear(struct messages *messages)
{
    free(messages->items);
}
