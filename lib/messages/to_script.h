/*
 * What the agent of a batch script, or `mpi-diag run`, is told of the steps in it, and of the
 * script's own end.
 */
#pragma once

#include "lib/messages/to_srun.h"

#define SCRIPT_NEWS "news"

struct script_news {
    struct rank_failure failure; /* of one of mpirun's ranks; it has no node if there is none */
    struct findings verdict;     /* on a step that has failed ... */
    char *step;
    char *shown_in;         /* ... and the stream that it was written to, or NULL */
    struct strings outputs; /* the step's */
    struct task_ends ends;  /* from root */
    int64_t cpu_ms;
    bool has_mpi; /* the step */
    bool has_ended;
    bool has_asked; /* the user, for `step`, so that a quiet site's agent now speaks too */
};
DECLARE_MESSAGE(script_news);

/* For that agent; -1 on failure. */
int script_listen(uint32_t job);
/* False unless an agent of that user's has acted on it within the time. */
bool script_tell(uid_t user, uint32_t job, const struct script_news *news, int wait_ms);
/* Whether the caller's own job has such an agent here. Does not wait for it. */
bool script_listens(uint32_t job);
