/*
 * Notices that the MPI is about to end this rank for an error in one of its calls. An error handler
 * would do that too, but the program could see it, and it would change the MPI's own message.
 */
#pragma once

/* As each library is loaded. */
void fatal_errors_divert(void);
