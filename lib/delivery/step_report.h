/* The nodes' reports on one step, folded into one. No input or output happens here. */
#pragma once

#include "lib/delivery/node_traits.h"
#include "lib/policy/policy.h"
#include "lib/report/render.h"

struct step_report {
    const struct policy *policy;
    uint32_t job, step;
    int expected_nodes;
    char *node_list;
    struct node_groups reporters, changes;
    struct traits traits;
    struct findings shown, unshown;
    bool compared, changes_shown;
    bool launches; /* the step's tasks are mpirun's daemons */
    int refusing_nodes;
    bool refused;
};

void step_report_add(struct step_report *report, json_object *node_report);
bool step_report_complete(const struct step_report *report);
/* Adds what shows only by comparing nodes. Only the first call has any effect. */
void step_report_compare(struct step_report *report);
/* Adds a finding for the nodes that sent nothing. */
void step_report_note_silence(struct step_report *report, enum severity severity);
/* The text of all that has not been shown yet. */
char *step_report_show(struct step_report *report, int width);
json_object *step_report_json(struct step_report *report);
void step_report_clear(struct step_report *report);
