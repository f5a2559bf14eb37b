/* From the nodes' accounts of their tasks' ends to the first cause. Pure. */
#pragma once

#include "lib/report/finding.h"

struct deaths {
    json_object *accounts; /* each node's latest, in the order of their first failures */
    json_object *first_crash;
    bool first_was_outlived; /* by tasks on other nodes */
};

void deaths_note(struct deaths *deaths, json_object *account);
/* The step ran on long after the latest account, with tasks that it does not cover. */
void deaths_note_step_went_on(struct deaths *deaths);
void deaths_judge(const struct deaths *deaths, struct findings *findings);
void deaths_clear(struct deaths *deaths);
