/* The memory kinds that a user asked for, stored for MPICH in Slurm's server for --mpi=pmi2. */
#pragma once

#include "lib/policy/plan.h"
#include "lib/policy/step_facts.h"

/* In slurmstepd, after Slurm has set that server up, and before the tasks run. */
void pmi_kinds_publish(struct plan *plan, struct step_facts *facts);
