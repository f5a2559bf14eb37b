/* Inspects a program in a child process, as any of the user's files may hang or be malformed. */
#pragma once

#include "agent/rank_records.h"
#include "lib/checks/inspection.h"

/* A command line that is yet to run, or a running rank and the files that it has loaded. */
struct subject {
    const struct strings *argv;
    const struct rank_record *rank;
    char *const *files;
};

/* False if the child gave no answer in time. `found` is then from the checks that need no file. */
bool timed_inspection(struct inspection *found, const struct plan *plan,
                      const struct step_facts *facts, const struct subject *subject);
