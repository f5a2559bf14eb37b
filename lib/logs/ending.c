#include "lib/logs/ending.h"

#include "lib/report/ids.h"

/* All in ordinary lines. */
enum {
    SIGN_SURVIVED = 100, /* after a library's complaint about a peer */
    FINISH_REACH = 20,
    SAME_STORY = 4,    /* between two messages */
    LATE_HANDICAP = 8, /* for a message after the failure, as buffered output is */
    HINT_REACH = 100,  /* before a failure that has no words of its own */
    ENDS_THE_LOG = 4,  /* after an error, where nothing else shows a failure */
};

/* How many a job may print between a message and its failure, if that message is to be the cause.
 */
static const uint64_t TOLERANCE[] = {[ALARM_HINT] = 8, [ALARM_ERROR] = 60, [ALARM_FATAL] = 600};

struct file {
    const struct line *first, *last;
    const struct line *sign; /* the first of the failure, or NULL */
};

struct search {
    struct forms *forms;
    bool failed;
    const struct line *finish; /* says, near the end of a file, that the run went well */
    const struct line *stop;   /* the first that says that the job was stopped from outside */
};

/* Such as the loss of a download's connection, or the killing of a helper in the background. */
static bool may_be_survived(const struct line *sign)
{
    return sign->is_victim || (sign->rule && sign->rule->weight == WEIGHT_LAST_RESORT);
}

static struct file file_around(const struct transcript *transcript, const struct line *line)
{
    struct file file = {line, line, NULL};
    while (file.first > transcript->items && file.first[-1].position.file == line->position.file)
        file.first--;
    while (file.last + 1 < transcript->items + transcript->count &&
           file.last[1].position.file == line->position.file)
        file.last++;
    for (line = file.first; line <= file.last; line++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every message has a head. */
        if (!line->shows_failure)
            continue;
        if (!file.sign ||
            (may_be_survived(file.sign) && line->progress > file.sign->progress + SIGN_SURVIVED))
            file.sign = line;
    }
    if (file.sign && may_be_survived(file.sign) &&
        file.last->progress > file.sign->progress + SIGN_SURVIVED)
        file.sign = NULL;
    return file;
}

static uint64_t progress_between(const struct line *from, const struct line *to)
{
    return to->progress > from->progress ? to->progress - from->progress : 0;
}

uint64_t progress_after(const struct transcript *transcript, const struct line *line)
{
    struct file file = file_around(transcript, line);
    return progress_between(line, file.sign ? file.sign : file.last);
}

static bool can_be_cause(const struct search *search, struct file file,
                         const struct message *message)
{
    const struct line *head = message->head;
    if (message->is_victim || message->is_routine ||
        (search->stop && search->stop >= file.first && head > search->stop))
        return false;
    bool is_late = file.sign && head > file.sign;
    /* Libraries and launchers complain of much that a job survives, or that follows its failure. */
    bool is_complaint = message->alarm < ALARM_FATAL && message->is_foreign && !head->is_help_text;
    if (is_late && (is_complaint || (message->reason->rule && message->reason->rule->not_after)))
        return false;
    if (message->alarm == ALARM_HINT)
        return search->failed && !is_late && !search->stop;
    if (search->failed)
        return true;
    /* With nothing else to show a failure, it must be plain, and the last thing said. */
    bool is_plain = message->alarm == ALARM_FATAL || head->is_help_text ||
                    forms_has(search->forms, FORM_LABEL, head->reading.body);
    bool precedes_finish = search->finish && (search->finish > head || search->finish < file.first);
    if (!is_plain || precedes_finish || (search->finish && message->alarm < ALARM_FATAL))
        return false;
    return progress_between(message->last, file.last) <=
           (is_complaint            ? 0
            : head->is_in_traceback ? FINISH_REACH
                                    : ENDS_THE_LOG * (message->alarm - 1U));
}

static bool rank_falls_silent(const struct message *message)
{
    const struct line *line = message->last->next;
    while (line && !line_is_ordinary(line))
        line = line->next;
    return message->head->reading.speaker && !line && message->head->previous;
}

/* From 0 for the likeliest cause; above 1, the job survived the message. Hints come last. */
static double doubt_about(const struct search *search, struct file file,
                          const struct message *message)
{
    const struct line *end = file.sign ? file.sign : file.last;
    uint64_t distance = message->head > end
                            ? progress_between(end, message->head) / 2 + LATE_HANDICAP
                            : progress_between(message->last, end);
    uint64_t tolerance = TOLERANCE[message->alarm];
    /* A crash or a time limit explains itself, unless the job printed little more before it. */
    bool is_explained = search->stop || (file.sign && file.sign->rule &&
                                         file.sign->rule->weight != WEIGHT_CONSEQUENCE &&
                                         !text_equal(file.sign->rule->id, ID_APP_ABORT));
    if (is_explained && message->alarm > ALARM_HINT && !message->head->is_in_traceback &&
        (distance > tolerance || !rank_falls_silent(message)))
        tolerance =
            message->alarm == ALARM_FATAL ? TOLERANCE[ALARM_ERROR] : TOLERANCE[ALARM_ERROR] / 4;
    double doubt = (double)(distance + 1) / (double)(tolerance + 1);
    return message->alarm == ALARM_HINT ? 0.5 + doubt / 2 : doubt;
}

static void tell(struct ending *ending, const struct message *message)
{
    for (size_t i = 0; i < ending->count; i++)
        if (ending->story[i].kind == message->kind)
            return;
    if (ending->count < STORY_LIMIT)
        ending->story[ending->count++] = *message;
}

static bool follows_closely(const struct message *before, const struct message *after)
{
    return before->head->position.file == after->head->position.file &&
           progress_between(before->last, after->head) <= SAME_STORY;
}

/* Errors come in runs, of which the first is the cause. Hints among them may explain it. */
static void tell_story(struct ending *ending, const struct search *search, struct file file,
                       const struct messages *messages, const struct message *likeliest)
{
    const struct message *first = likeliest;
    const struct message *end = likeliest + 1;
    for (const struct message *earlier = likeliest; earlier > messages->items;) {
        earlier--;
        if (!follows_closely(earlier, first) && !(file.sign && earlier->head > file.sign))
            break;
        if ((int)earlier->alarm >= smaller(likeliest->alarm, ALARM_ERROR) &&
            can_be_cause(search, file, earlier))
            first = earlier;
    }
    while (end < messages->items + messages->count && follows_closely(end - 1, end))
        end++;
    tell(ending, first);
    ending->fatal = ending->story;
    for (const struct message *hint = first;
         hint > messages->items && ending->count < 3 && follows_closely(--hint, first);)
        if (hint->alarm == ALARM_HINT && !hint->is_routine)
            tell(ending, hint);
    for (enum alarm alarm = ALARM_FATAL; alarm > ALARM_NONE; alarm--)
        for (const struct message *message = first; message < end; message++)
            if (message->alarm == alarm && can_be_cause(search, file, message))
                tell(ending, message);
}

/* Between files there is no order, so an error that ends another may be the true one. */
static void add_other_files(struct ending *ending, const struct search *search,
                            const struct transcript *transcript, const struct messages *messages)
{
    struct file file = {0};
    EACH_IN (message, messages) {
        if (message == messages->items || message->head > file.last)
            file = file_around(transcript, message->head);
        if (message->head->position.file != ending->fatal->head->position.file &&
            message->alarm >= ALARM_ERROR &&
            progress_between(message->last, file.sign ? file.sign : file.last) <= SAME_STORY &&
            can_be_cause(search, file, message))
            tell(ending, message);
    }
}

static void add_last_hint(struct ending *ending, const struct messages *messages)
{
    const struct message *last = NULL;
    EACH_IN (hint, messages)
        if (hint->alarm == ALARM_HINT && !hint->is_routine && hint->head < ending->first_sign &&
            progress_between(hint->head, ending->first_sign) <= HINT_REACH)
            last = hint;
    if (last)
        tell(ending, last);
}

static void survey(struct ending *ending, struct search *search,
                   const struct transcript *transcript)
{
    EACH_IN (line, transcript)
        if (!search->stop && line->is_stop)
            search->stop = line;
    for (const struct line *line = transcript->items;
         line < transcript->items + transcript->count;) {
        struct file file = file_around(transcript, line);
        ending->first_sign = ending->first_sign ? ending->first_sign : file.sign;
        for (line = file.last;
             line >= file.first && progress_between(line, file.last) < FINISH_REACH; line--)
            if (line->reading.role == ROLE_TEXT &&
                forms_has(search->forms, FORM_FINISHED, line->reading.body)) {
                search->finish = line;
                break;
            }
        line = file.last + 1;
    }
    search->failed = ending->first_sign != NULL;
}

void ending_find(struct ending *ending, const struct transcript *transcript,
                 const struct messages *messages, struct forms *forms)
{
    struct search search = {.forms = forms};
    struct file file = {0};
    const struct message *likeliest = NULL;
    double least = 1;
    *ending = (struct ending){0};
    if (transcript->count)
        survey(ending, &search, transcript);
    EACH_IN (message, messages) {
        if (message == messages->items || message->head > file.last)
            file = file_around(transcript, message->head);
        double doubt = doubt_about(&search, file, message);
        if (doubt < least && can_be_cause(&search, file, message)) {
            least = doubt;
            likeliest = message;
        }
    }
    /* Where thousands of ranks print it, only the last copies are near the end. */
    for (const struct message *copy = messages->items; likeliest && copy < likeliest; copy++)
        if (copy->kind == likeliest->kind && copy->alarm == ALARM_FATAL &&
            copy->head->position.file == likeliest->head->position.file)
            likeliest = copy;
    if (likeliest)
        tell_story(ending, &search, file_around(transcript, likeliest->head), messages, likeliest);
    if (likeliest)
        add_other_files(ending, &search, transcript, messages);
    if (ending->first_sign && !search.stop && (!likeliest || likeliest->alarm == ALARM_HINT)) {
        struct message last_words = message_before(transcript, forms, ending->first_sign);
        if (last_words.count)
            tell(ending, &last_words);
        ending->fatal = ending->count ? ending->story : NULL;
    }
    if (likeliest && ending->first_sign && message_is_terse(ending->fatal, forms))
        add_last_hint(ending, messages);
    ending->stop = search.stop;
    ending->failed = search.failed || likeliest;
    ending->ends_well = search.finish && !ending->failed;
}
