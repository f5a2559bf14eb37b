/* Inspects a program in a child process, as any of the user's files may hang or be malformed. */
#pragma once

#include "lib/checks/inspection.h"

/* False if the child gave no answer in time. `found` is then from the checks that need no file. */
bool timed_inspection(struct inspection *found, const struct plan *plan,
                      const struct step_facts *facts, const struct strings *argv);
