#include "lib/logs/forms.h"

#include <ctype.h>
#include <stdlib.h>

struct forms {
    struct pattern *patterns[FORMS];
};

struct forms *forms_create(void)
{
    struct forms *forms = allocate(sizeof *forms);
    for (enum form form = 0; form < FORMS; form++) {
        AUTO_FREE char *problem = NULL;
        forms->patterns[form] = must(pattern_compile(FORM_PATTERNS[form], &problem));
    }
    return forms;
}

void forms_destroy(struct forms *forms)
{
    for (enum form form = 0; form < FORMS; form++)
        pattern_free(forms->patterns[form]);
    free(forms);
}

bool forms_has(struct forms *forms, enum form form, struct span text)
{
    return pattern_holds(forms->patterns[form], text);
}

struct span forms_group(const struct forms *forms, enum form form, const char *name)
{
    return pattern_group(forms->patterns[form], name);
}

int forms_count_content(struct forms *forms, struct span text, int most)
{
    int count = 0;
    for (const char *from = text.start;
         count < most && (from = pattern_find(forms->patterns[FORM_CONTENT], text, from).end);)
        count++;
    return count;
}

/* Returns the first letter of the level that a logger's prefix gives, or 0. */
static char strip_prefixes(struct forms *forms, struct reading *reading)
{
    char level = 0;
    for (struct span prefix;
         span_size(prefix = pattern_find(forms->patterns[FORM_PREFIX], reading->body,
                                         reading->body.start));) {
        struct span who = forms_group(forms, FORM_PREFIX, "who");
        struct span label = forms_group(forms, FORM_PREFIX, "level");
        /* The outermost tells best: an inner one may be on only some of a rank's lines. */
        if (!reading->speaker)
            for (const char *at = who.start; at < who.end; at++)
                reading->speaker = reading->speaker * 131 + (unsigned char)*at;
        if (label.start)
            level = *label.start;
        reading->body.start = prefix.end;
    }
    return level;
}

static enum role role_of(struct forms *forms, struct span body, char level)
{
    const char *at = body.start;
    while (at < body.end && !isalnum((unsigned char)*at) && !(*at & 0x80))
        at++;
    if (at == body.end)
        return forms_has(forms, FORM_FENCE, body) ? ROLE_FENCE : ROLE_BLANK;
    if (forms_has(forms, FORM_FRAME, body))
        return ROLE_FRAME;
    if (forms_has(forms, FORM_FILLER, body) && !forms_has(forms, FORM_LABEL, body))
        return ROLE_FILLER;
    return level == 'W' || forms_has(forms, FORM_WARNING, body) ? ROLE_WARNING : ROLE_TEXT;
}

static enum alarm alarm_of(struct forms *forms, struct span body, char level)
{
    if (level == 'I')
        return ALARM_NONE;
    if (level == 'F' || forms_has(forms, FORM_FATAL, body))
        return ALARM_FATAL;
    if (level == 'E' || forms_has(forms, FORM_ERROR, body))
        return level != 'E' && forms_has(forms, FORM_RESULT, body) ? ALARM_NONE : ALARM_ERROR;
    return forms_has(forms, FORM_HINT, body) && !forms_has(forms, FORM_COLUMNS, body) ? ALARM_HINT
                                                                                      : ALARM_NONE;
}

struct reading forms_read(struct forms *forms, struct span line)
{
    struct reading reading = {.body = line};
    char level = strip_prefixes(forms, &reading);
    reading.is_tagged = level == 'E' || level == 'F';
    reading.role =
        forms_has(forms, FORM_OWN, reading.body) ? ROLE_OWN : role_of(forms, reading.body, level);
    if (reading.role == ROLE_TEXT)
        reading.alarm = alarm_of(forms, reading.body, level);
    else if (reading.role == ROLE_OWN && *forms_group(forms, FORM_OWN, "severity").start != 'f')
        reading.alarm =
            *forms_group(forms, FORM_OWN, "severity").start == 'e' ? ALARM_FATAL : ALARM_ERROR;
    return reading;
}
