/* Whether a site's shell script calls one of mpi-diag's hooks, and in a good place. Pure. */
#pragma once

/* From the worst to the best. */
enum call { CALL_NONE, CALL_UNREACHED, CALL_HIDES_STATUS, CALL_GOOD };

/* `hook` is the name of its file, such as "prolog". */
enum call hook_call_in(const char *script, const char *hook);
