/* From a step's use of the HFI to a claim, and from the grant to settings and findings. Pure. */
#pragma once

#include "lib/hfi/claim.h"
#include "lib/hfi/units.h"
#include "lib/hfi/use.h"
#include "lib/policy/plan.h"
#include "lib/policy/step_facts.h"

struct hfi_demand {
    struct hfi_use use;
    bool may_open; /* an MPI that will not be seen, started this way, would use the adapter */
    struct hfi_claim claim; /* of no units where no context is needed */
    int ranks, ranks_per_context;
    int total, free;    /* the least among the claimed units */
    int rails;          /* how many units' worth of contexts the ranks can spread over */
    int unaided;        /* what the ranks would open without mpi-diag */
    const char *choice; /* the user's setting that fixes the count, or NULL */
    int largest_group;  /* under that setting; above PSM2's limit if the setting cannot work */
};

struct hfi_demand hfi_demand_of(const struct plan *plan, const struct step_facts *facts,
                                struct hfi_use use, const struct hfi_units *units,
                                int ranks_per_context);
/* What the step can have when there is no ledger to ask. */
struct hfi_grant hfi_grant_unrecorded(const struct hfi_demand *demand);
/*
 * For ranks that were counted only at MPI_Init, of which the ledger knows nothing: they get what
 * the job's share allows, but no less than they need while that much is free.
 */
struct hfi_grant hfi_grant_within_share(const struct hfi_demand *demand, int share);
void hfi_apply(struct plan *plan, const struct hfi_demand *demand, struct hfi_grant grant);
