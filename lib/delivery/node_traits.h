/* The faults that show only by comparing a step's nodes. The tasks are running by then. */
#pragma once

#include "lib/delivery/node_groups.h"
#include "lib/messages/to_srun.h"

struct node_traits {
    struct node_groups hostids;
    struct node_groups addresses; /* ADDRESS INTERFACE */
    struct node_groups builds;    /* FILE, a newline, and its identity */
};

void traits_add(struct node_traits *traits, const struct node_report *report, const char *node);
void traits_compare(const struct node_traits *traits, struct findings *findings);
void traits_clear(struct node_traits *traits);
