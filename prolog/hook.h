/* What the hooks share. They exit 0 whatever happens, as Slurm drains a node on any other status.
 */
#pragma once

#include "lib/messages/wire.h"

/* One line, to standard error and to syslog, as Slurm keeps no hook's output. */
void hook_say(const char *format, ...) PRINTF_LIKE(1);
/* A message about the job that Slurm named in the environment; NULL, with a line, if it named none.
 */
json_object *hook_job_message(const char *type);
/* The daemon's reply; NULL, with a line that ends in `effect`, if it gave none. */
json_object *hook_call(json_object *request, const char *effect);
