/* The faults that show only by comparing a step's nodes. The tasks are running by then. */
#pragma once

#include "lib/delivery/node_groups.h"
#include "lib/report/finding.h"

struct traits {
    struct node_groups hostids;
    struct node_groups addresses; /* ADDRESS INTERFACE */
    struct node_groups builds;    /* FILE, a newline, and its identity */
};

void traits_add(struct traits *traits, json_object *node_report, const char *node);
void traits_compare(const struct traits *traits, struct findings *findings);
void traits_clear(struct traits *traits);
