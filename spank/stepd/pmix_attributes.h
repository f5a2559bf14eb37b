/*
 * The two job attributes that MPICH 4.2 expects of its launcher, stored in Slurm's PMIx server.
 *
 * A lookup that names no process finds only what is stored for a rank, and only with the hash
 * store. With PMIx 5's own store, that same entry crashes Open MPI 5. So it is made only once the
 * agent knows the store, by a thread that waits in slurmstepd.
 */
#pragma once

#include "lib/policy/plan.h"
#include "lib/policy/step_facts.h"
#include "spank/shared_page.h"

/* In slurmstepd, before the tasks are forked and outside any hook that Slurm may run in a clone. */
void pmix_attributes_prepare(struct shared_page *shared);
/* After Slurm has registered the step with its server, and before the tasks run. */
void pmix_attributes_publish(struct plan *plan, struct step_facts *facts, const char *node,
                             const char *memory_kinds);
void pmix_attributes_finish(void);
