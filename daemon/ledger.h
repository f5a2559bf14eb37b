/*
 * Who may use how many HFI contexts. A job holds a share of each unit, and its steps divide that
 * share. Pure bookkeeping: the callers supply the driver's figures.
 */
#pragma once

#include "lib/hfi/claim.h"
#include "lib/hfi/units.h"

#include <sys/types.h>

/* The most that a task is known to open; it bounds what a user can claim. */
enum { CONTEXTS_PER_CPU_LIMIT = 2 };

struct ledger_step {
    pid_t pid;        /* its slurmstepd's, which also names it */
    uint64_t started; /* that process's start time, as pids are reused */
    uint32_t id;
    int cpus, tasks;
    bool granted, ending;
    enum claim_kind kind;
    unsigned units;
    int contexts; /* on each of those units */
};

struct ledger_job {
    uint32_t id;
    uid_t uid;
    int cpus, cores; /* the prolog knows only the first, and the plugin only the second */
    bool held;       /* by the prolog, so that it outlasts its steps */
    bool sized;      /* its share has been worked out */
    int share[UNITS_LIMIT];
    struct {
        struct ledger_step *items;
        size_t count;
    } steps;
};

struct ledger {
    int node_cpus, node_cores; /* as Slurm declares them */
    int ranks_per_context;
    struct {
        struct ledger_job *items;
        size_t count;
    } jobs;
};

/* Pointers into the ledger last until an entry is next added or removed. */
struct ledger_job *ledger_find_job(const struct ledger *ledger, uint32_t id);
struct ledger_job *ledger_open_job(struct ledger *ledger, uint32_t id, uid_t uid);
struct ledger_step *ledger_find_step(const struct ledger *ledger, pid_t pid,
                                     struct ledger_job **job);
void ledger_end_step(struct ledger *ledger, pid_t pid);
void ledger_end_job(struct ledger *ledger, uint32_t id);
void ledger_clear(struct ledger *ledger);

int ledger_job_cpus(const struct ledger *ledger, const struct ledger_job *job);
int ledger_reserved(const struct ledger *ledger, int unit);
/* The contexts in use that no grant explains. */
int ledger_outside(const struct ledger *ledger, const struct hfi_units *units, int unit);

/* Works out the job's share, which grows if there is more room than before and never shrinks. */
void ledger_size_job(const struct ledger *ledger, struct ledger_job *job,
                     const struct hfi_units *units);
struct hfi_grant ledger_grant(const struct ledger *ledger, struct ledger_job *job,
                              struct ledger_step *step, const struct hfi_units *units,
                              struct hfi_claim claim);
/*
 * Grants the need of a claim that found no room, if it is within its job's or its step's due and
 * the contexts lie idle. Other jobs can hold every share without opening any; a refusal would then
 * do harm. The job's share stays as it is.
 */
bool ledger_grant_owed(const struct ledger *ledger, const struct ledger_job *job,
                       struct ledger_step *step, const struct hfi_units *units,
                       struct hfi_claim claim);
/*
 * Answers a step's claim by those two, within the step's size. A later claim is for another program
 * of the step's: it is not added to the earlier grant, and the step keeps the larger of the two.
 */
struct hfi_grant ledger_answer(const struct ledger *ledger, struct ledger_job *job,
                               struct ledger_step *step, const struct hfi_units *units,
                               struct hfi_claim claim);
