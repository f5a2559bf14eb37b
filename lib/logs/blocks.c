#include "lib/logs/blocks.h"

#include <string.h>

enum { BANNER_LINES = 50, OPEN_MPI_FENCE = 74 };
/* Other ranks may print some between a rank's last words and the news of its end. */
enum { STRAY_LINES = 8 };

static struct line *fence_below(struct line *line)
{
    for (int steps = 0; line && steps < BANNER_LINES; steps++) {
        if (line->reading.role == ROLE_FENCE)
            return line;
        line = line->next;
    }
    return NULL;
}

static bool is_indented(const struct line *line)
{
    return span_size(line->reading.body) && strchr(" \t", *line->reading.body.start);
}

static bool precedes_failure(const struct line *line)
{
    for (int strays = 0; line && strays <= STRAY_LINES; line = line->next) {
        enum role role = line->reading.role;
        if (role == ROLE_TEXT && !line->reading.alarm)
            strays++;
        else if (role != ROLE_FENCE && role != ROLE_BLANK)
            return role == ROLE_AFTERMATH;
    }
    return false;
}

/* What a rule or a label says of a banner's first lines holds for all of it. */
static enum role role_of_banner(const struct line *heading, const struct line *bottom)
{
    enum role role = heading->reading.role == ROLE_WARNING ? ROLE_WARNING : ROLE_TEXT;
    for (const struct line *line = heading; line != bottom; line = line->next) {
        if (line->rule && line->rule->weight <= WEIGHT_LIKELY && role != ROLE_WARNING)
            return ROLE_TEXT;
        if (line->rule && line->rule->weight == WEIGHT_HARMLESS)
            role = ROLE_FILLER;
        else if (line->reading.role == ROLE_AFTERMATH && line - heading < 3)
            role = ROLE_AFTERMATH;
    }
    return role;
}

/* Programs put their fatal words in a banner, often without calling them an error. */
static void raise_alarm(const struct line *top, struct line *bottom, bool is_help_text)
{
    struct line *line = top->next;
    while (line != bottom && !line->reading.alarm)
        line = line->next;
    if (line == bottom || (line != top->next && !is_help_text && !precedes_failure(bottom)))
        return;
    line = is_help_text && top->next->reading.role == ROLE_TEXT ? top->next : line;
    line->reading.alarm = larger(line->reading.alarm, ALARM_ERROR);
    line->is_foreign |= is_help_text;
    line->is_help_text = is_help_text;
}

/* Returns the fence that closes it, if it is one of Open MPI's help texts. */
static const struct line *read_banner(struct line *top)
{
    struct line *heading = top->next;
    while (heading && heading->reading.role == ROLE_BLANK && span_size(heading->text))
        heading = heading->next;
    struct line *bottom = fence_below(heading);
    if (!bottom || !heading || bottom == heading || heading->reading.role == ROLE_BLANK)
        return NULL;
    bool is_help_text = span_size(top->reading.body) == OPEN_MPI_FENCE;
    const struct line *closed = is_help_text ? bottom : NULL;
    enum role role = role_of_banner(heading, bottom);
    if (role == ROLE_TEXT) {
        raise_alarm(top, bottom, is_help_text);
        return closed;
    }
    for (struct line *line = heading; line != bottom; line = line->next)
        if (line->reading.role == ROLE_TEXT &&
            !(role == ROLE_AFTERMATH && line->reading.alarm && is_indented(line)) &&
            line->reading.alarm < (role == ROLE_AFTERMATH ? ALARM_ERROR : ALARM_FATAL)) {
            line->reading.role = role;
            line->reading.alarm = ALARM_NONE;
        }
    return closed;
}

/* Python echoes the source under a frame, and names the exception under the last. */
static void read_traceback(struct forms *forms, struct line *line, bool *is_ignored)
{
    struct reading *reading = &line->reading;
    const struct line *above = line->previous;
    /* Without labels, other ranks' lines come between. */
    for (int steps = 0; above && above->reading.role == ROLE_FILLER && steps < BANNER_LINES;
         steps++)
        above = above->previous;
    if (forms_has(forms, FORM_IGNORED, reading->body)) {
        *is_ignored = true;
        *reading = (struct reading){reading->body, reading->speaker, .role = ROLE_FILLER};
    }
    if (!above || above->reading.role != ROLE_FRAME || !above->is_in_traceback ||
        line->is_in_traceback)
        return;
    if (is_indented(line) && reading->role != ROLE_AFTERMATH) {
        *reading = (struct reading){reading->body, reading->speaker, .role = ROLE_FRAME};
        line->is_in_traceback = true;
        line->shows_failure = false;
    } else if (reading->role == ROLE_AFTERMATH) {
        line->is_in_traceback = forms_has(forms, FORM_EXCEPTION, reading->body);
    } else if (forms_has(forms, FORM_EXCEPTION, reading->body)) {
        reading->role = *is_ignored ? ROLE_FILLER : ROLE_TEXT;
        reading->alarm = *is_ignored ? ALARM_NONE : ALARM_FATAL;
        line->is_in_traceback = true;
        *is_ignored = false;
    }
}

void blocks_read(struct forms *forms, struct line *first, struct line *end)
{
    bool is_ignored = false;
    for (struct line *line = first; line < end; line++) {
        struct reading *reading = &line->reading;
        line->is_in_traceback = forms_has(forms, FORM_PYTHON_FRAME, reading->body);
        read_traceback(forms, line, &is_ignored);
        if (reading->role == ROLE_TEXT && forms_has(forms, FORM_STACK_ENTRY, reading->body) &&
            (memmem(reading->body.start, span_size(reading->body), ".: ", 3) ||
             (line->previous && line->previous->reading.alarm == ALARM_FATAL)))
            reading->alarm = ALARM_FATAL;
        if (line > first && line[-1].reading.role == ROLE_OWN && span_size(line->text) > 4 &&
            memcmp(line->text.start, "    ", 4) == 0) {
            *reading = (struct reading){line->text, .role = ROLE_OWN};
            line->shows_failure = false;
        }
    }
    const struct line *closed = NULL;
    for (struct line *line = first; line < end; line++)
        if (line->reading.role == ROLE_FENCE && line != closed)
            closed = read_banner(line);
}
