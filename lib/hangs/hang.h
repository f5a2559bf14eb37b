/* Whether ranks that have not moved are hung. Pure. */
#pragma once

#include "lib/report/finding.h"
#include "lib/stacks/groups.h"

/*
 * `groups` are all the ranks of a step, none of which has moved, or been seen to send, for
 * `seconds`. `doubt` says what progress could not have been seen, or is NULL. Only a finding of
 * severity `error` is sure enough to end the step for.
 */
void hang_judge(const struct stack_groups *groups, int seconds, const char *doubt,
                struct findings *findings);
/* What a single look suggests. */
void hang_suspect(const struct stack_groups *groups, struct findings *findings);
/* Gives the finding the groups' nodes, and their table as its evidence. */
void finding_show_groups(struct finding *finding, const struct stack_groups *groups);
/* Whether there is a finding of a kind not yet in `reported`, to which it is added. */
bool hang_is_news(struct strings *reported, const struct findings *found);
