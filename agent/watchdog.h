/* The watchdog on one node. It runs as the user, beside the step's tasks, until the step ends. */
#pragma once

#include "lib/stacks/snapshot.h"

struct watch {
    json_object *orders; /* from the plugin */
    int seconds;
    struct ranges expected;
    json_object *latest;   /* the last snapshot */
    json_object *baseline; /* the first one since anything moved */
    double still_since, looked;
    int64_t witness_traffic;
};

void watch_run(json_object *orders);
/* False in a batch step, which has no srun. */
bool watch_call_srun(const struct watch *watch, json_object *message);
/* For mpirun's ranks, which no one srun sees all of. Called after each look at the first node. */
void watch_mpirun(const struct watch *watch, const struct ranks *ranks);
/* Has the last look at mpirun's ranks printed if the time limit ends the job. */
void last_words_prepare(const struct watch *watch, const struct ranks *ranks);
/* For a step that ended without this process being signalled. */
void last_words_say(const struct watch *watch);
