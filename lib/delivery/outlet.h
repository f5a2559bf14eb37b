/*
 * The one way out for the findings about a step. They go to the step's srun if there is one and it
 * can be reached. srun itself, and a node without one, prints them and writes the report file.
 * An agent also reports their ids to the history.
 */
#pragma once

#include "lib/delivery/step_report.h"
#include "lib/messages/srun_link.h"

struct outlet {
    struct srun_link srun;           /* borrowed, as are the texts */
    const char *node;                /* NULL but in an agent */
    void (*print)(const char *text); /* NULL: to standard error */
    int width;
    const char *report_file; /* NULL if this outlet writes none */
    int report_file_ms;
    struct step_report report; /* all that has left from here */
};

/* These take the findings out of their list, and return true if srun took them. */
bool outlet_deliver(struct outlet *outlet, struct findings *findings);
/* A healthy launch's report is not waited for, and may still be on its way. */
bool outlet_deliver_report(struct outlet *outlet, struct node_report *report);
void outlet_clear(struct outlet *outlet);
