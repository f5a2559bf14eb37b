/* Whether ranks that have not moved are hung. Pure. */
#pragma once

#include "lib/report/finding.h"
#include "lib/stacks/groups.h"
#include "lib/waits/diagnosis.h"

struct hang_signs {
    const char *doubt;          /* what progress could not have been seen, or NULL */
    bool may_have_thread;       /* some rank, of the program's own */
    struct diagnosis diagnosis; /* empty without records */
};

/*
 * `groups` are all the ranks of a step, none of which has moved, or been seen to send, for
 * `seconds`. Only a finding of severity `error` is sure enough to end the step for.
 */
void hang_judge(const struct stack_groups *groups, int seconds, const struct hang_signs *signs,
                struct findings *findings);
/* What a single look suggests. */
void hang_suspect(const struct stack_groups *groups, const struct diagnosis *diagnosis,
                  struct findings *findings);
/* Blames the program too, for an error that only it can cause. `reason` may be NULL. */
void finding_set_reason(struct finding *finding, const char *reason);
/* Gives the finding the groups' nodes, and their table as its evidence. */
void finding_show_groups(struct finding *finding, const struct stack_groups *groups);
/* Whether there is a finding of a kind not yet in `reported`, to which it is added. */
bool hang_is_news(struct strings *reported, const struct findings *found);
/* A certain one, after which nothing is news. */
bool hang_was_reported(const struct strings *reported);
