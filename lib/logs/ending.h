/* Where a job began to fail, and which of its messages tell why. Pure. */
#pragma once

#include "lib/logs/messages.h"

enum { STORY_LIMIT = 4 };

struct ending {
    bool failed, ends_well;
    const struct line *first_sign; /* of the failure, or NULL */
    const struct line *stop; /* the first that says that it was stopped from outside, or NULL */
    /* Distinct messages: the fatal one, and those around it that may say more. */
    struct message story[STORY_LIMIT];
    size_t count;
    const struct message *fatal; /* in the story; NULL if that is empty */
};

void ending_find(struct ending *ending, const struct transcript *transcript,
                 const struct messages *messages, struct forms *forms);
/* How many ordinary lines the job printed between this one and its failure or end. */
uint64_t progress_after(const struct transcript *transcript, const struct line *line);
