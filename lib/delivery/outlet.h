/* Getting a node's findings to the user. */
#pragma once

#include "lib/messages/srun_link.h"
#include "spank/stepd/step.h"

/* Sends the message to srun. If none takes it, prints it from here and returns false. */
bool tell_user(const struct step *step, json_object *message);
/* The same for an account of how tasks ended, of which only the last is printed from here. */
void tell_ending(const struct step *step, json_object *message, bool is_last);
/* For a task in which a change could not be made. */
void tell_trouble(const struct step *step, const char *effect, const char *cause);
