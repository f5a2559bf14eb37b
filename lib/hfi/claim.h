/* A step's request for HFI contexts, and the answer. All counts are for each unit. */
#pragma once

#include "lib/util/record.h"

/* From the firmest to the weakest. */
enum claim_kind {
    CLAIM_FIRM,      /* the tasks are known to open contexts */
    CLAIM_TENTATIVE, /* the program is hidden, and may open none */
    CLAIM_WHOLE_JOB, /* a batch script or a launcher: told the job's share, but takes none of it */
};

struct hfi_claim {
    enum claim_kind kind;
    unsigned units;  /* one bit for each unit that the tasks may open */
    int need, want;  /* with and without sharing */
    bool may_borrow; /* from what is kept back for jobs yet to come */
};

struct hfi_grant {
    int contexts; /* 0 if the need cannot be met */
    int most;     /* the greatest need that could have been met */
};

const char *claim_kind_name(enum claim_kind kind);
enum claim_kind claim_kind_named(const char *name);
extern const struct type HFI_CLAIM_TYPE, HFI_GRANT_TYPE;
