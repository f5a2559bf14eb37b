/* What the hooks are to do with this node in Slurm, and what came of it. */
#pragma once

#include "daemon/health.h"

/* It outlasts a reboot, which is the usual answer to a drain. */
struct draining {
    char *file;
    char *reason;       /* of mpi-diag's own drain; NULL if there is none */
    json_object *rates; /* the best of each port that had been up by then */
    bool is_unsettled;  /* the hook has yet to find that drain within the limit */
    bool stays_out;
    int resumes;
    int64_t resumed; /* when last */
    bool saving_fails;
};

void draining_open(struct draining *draining, const char *folder);
void draining_close(struct draining *draining);
struct drain_order draining_order(const struct draining *draining, const struct health *health);
void draining_note(struct draining *draining, struct health *health,
                   const struct drain_outcome *news);
