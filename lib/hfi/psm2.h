/* How libpsm2 turns its environment and a number of ranks into contexts, on one unit. */
#pragma once

#include "lib/util/text_map.h"

enum { PSM2_GROUP_LIMIT = 8 };

struct psm2_settings {
    bool uses_hfi;
    const char *unshared_by; /* the variable that turns sharing off, or NULL */
    int most_contexts;       /* 0 where unset */
    int ranks_per_context;   /* 0 where unset */
    int pinned_unit;         /* -1 where unset */
    bool multirail;
};

struct psm2_outcome {
    int contexts;      /* that the ranks ask for */
    int largest_group; /* of ranks on one context */
    bool fatal;        /* whatever is free */
};

struct psm2_settings psm2_settings_read(const struct text_map *environment);
/* `knows_ranks`: MPI_LOCALRANKID and MPI_LOCALNRANKS are set, without which nothing is shared. */
struct psm2_outcome psm2_predict(const struct psm2_settings *settings, int unit_contexts, int ranks,
                                 int endpoints, bool knows_ranks);
