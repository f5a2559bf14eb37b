/*
 * A node's ranks must all use one PMIx store, or MPI_Init fails. Some may not have the probe, so
 * the hash store is taken back only once all have asked, and none needs it.
 */
#pragma once

#include "lib/messages/flat.h"

#define PMIX_STORE_VARIABLE "PMIX_MCA_gds"

/* Sends the decision. One that takes the store back waits for those of the node's other ranks. */
void pmix_store_answer(int asker, struct decision *decision, int local_ranks);
/* The milliseconds until there is something to do, or `otherwise` if that is less. */
int pmix_store_due_in(int otherwise);
void pmix_store_tend(void);
