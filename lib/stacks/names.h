/* From symbols to the names that people wrote, and from frames to the place that ranks share. */
#pragma once

#include "lib/stacks/frame.h"
#include "lib/stacks/groups.h"

/* `source` may be NULL, and so may the symbol, which gives NULL. */
char *name_for_people(const char *symbol, const char *source);
/* "MPI_Recv" for each of its spellings in C and Fortran; NULL for any other function. */
char *name_of_mpi_call(const char *function);
/* The same, for a frame that belongs to the MPI. */
char *frame_mpi_call(const struct frame *frame);
/* Fills in the call, what it waits in, and the frames. */
void place_from_stack(struct place *place, const struct stack *stack);
