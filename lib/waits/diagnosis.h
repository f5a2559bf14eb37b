/* Why ranks that have all stood still are waiting, from the graph of their waits. Pure. */
#pragma once

#include "lib/util/ranges.h"
#include "lib/waits/waits.h"

#define REASON_CYCLE "cycle"
#define REASON_TAGS "tag-mismatch"
#define REASON_COLLECTIVES "collective-mismatch"
#define REASON_PEER_GONE "peer-gone"
#define REASON_STRAGGLER "straggler"
#define REASON_TRANSPORT "transport"
#define REASON_UNKNOWN "unknown"

struct shown_rank {
    int rank;
    char *detail;            /* "to 2, tag 41", in ranks of MPI_COMM_WORLD; may be empty */
    int waits_for;           /* a rank, or -1 */
    const struct call *call; /* or NULL */
};

struct diagnosis {
    const char *reason;
    char *sentence;        /* NULL for an unknown reason */
    struct ranges stuck;   /* for good, as the graph proves, unless other threads call MPI */
    bool threads_may_call; /* in some rank */
    struct ranges awaited; /* the ranks that are gone, or straggle */
    struct {
        struct shown_rank *items; /* those that tell the reason come first */
        size_t count;
    } shown;
    size_t culprits; /* how many those are */
};

/* `gone` are ranks that have ended and left no record. */
struct diagnosis diagnose(const struct waits *waits, const struct ranges *gone);
void diagnosis_clear(struct diagnosis *diagnosis);
