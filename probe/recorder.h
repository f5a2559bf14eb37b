/* Under hang=, keeps a record of what the rank waits for. It only writes; all judging is outside.
 */
#pragma once

#include "lib/waits/calls.h"
#include "probe/divert.h"

/* MPI_ and PMPI_, each also with _c. */
enum { NAMES_OF_A_CALL = 4, RECORDER_DIVERSIONS = RECORDED_CALL_COUNT * NAMES_OF_A_CALL };

extern const struct call recorded_calls[RECORDED_CALL_COUNT];
extern struct diversion recorder_diversions[RECORDER_DIVERSIONS];

/* After MPI_Init, in the thread that called it. Until then, calls only pass through. */
void recorder_start(void);
void recorder_finalising(void);
/* For the commonest calls, what a stub does, but sooner. NULL for the others. */
void (*recorder_quick_wrapper(size_t diversion))(void);
/* For the stubs. `words` are the six arguments from registers, the return address, and the rest. */
int recorder_pass_on(const uintptr_t *words, unsigned diversion);
