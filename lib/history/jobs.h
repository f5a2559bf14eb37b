/* Folds the entries of all nodes and steps, in any order, into 16 bytes for each job. Pure. */
#pragma once

#include "lib/history/entry.h"
#include "lib/history/table.h"
#include "lib/util/name_index.h"

enum { DAY_SECONDS = 86400, LABEL_BITS = 11, NOTE_SET_BITS = 14 };

/* A label is a finding's id with one of these, or with its blame if it is a cause. */
#define NOTE_FIXED "fixed"
#define NOTE_WARNED "warned"
#define NOTE_REFUSED "refused"
#define NOTE_WOULD_REFUSE "would_refuse"
#define NOTE_WOULD_CHANGE "would_change"

struct label {
    char *id, *kind;
};

/* A set of labels is its greatest, and the set of the others. Set 0 is empty. */
struct note_set {
    uint32_t rest, label;
};

struct past_job {
    /* The user is part of the key, so nobody's report can alter another's job. */
    uint32_t id;
    uint16_t user; /* a place in `users` */
    uint16_t day;  /* of its last entry, since 1970 */
    float lost_seconds;
    unsigned notes : NOTE_SET_BITS, cause : LABEL_BITS, cause_weight : 3;
    unsigned is_real : 1 /* root saw it */, is_lost_whole : 1;
    unsigned has_fault : 1 /* more than a bare exit status */, script_ended_well : 1;
};

/* What each has added to the labels and their sets, so that nobody can use those up. */
struct past_user {
    uint32_t uid;
    uint16_t labels, note_sets;
};

struct past_jobs {
    int zone_seconds; /* east of UTC, for the days */
    struct table jobs, users, note_sets;
    struct {
        struct label *items; /* the first stands for an unknown cause */
        size_t count;
    } labels;
    struct name_index label_index;
    bool is_overfull; /* there were more users or labels than fit */
};

struct past_jobs past_jobs_create(int zone_seconds);
void past_jobs_take(const struct entry *entry, void *past_jobs);
bool past_job_has_failed(const struct past_job *job);
void past_jobs_clear(struct past_jobs *jobs);
