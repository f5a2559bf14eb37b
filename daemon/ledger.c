#include "daemon/ledger.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct ledger_job *ledger_find_job(const struct ledger *ledger, uint32_t id)
{
    EACH_IN (job, &ledger->jobs)
        if (job->id == id)
            return job;
    return NULL;
}

struct ledger_job *ledger_open_job(struct ledger *ledger, uint32_t id, uid_t uid)
{
    struct ledger_job *job = ledger_find_job(ledger, id);
    if (!job)
        job = APPEND(&ledger->jobs);
    job->id = id;
    job->uid = uid;
    return job;
}

struct ledger_step *ledger_find_step(const struct ledger *ledger, pid_t pid,
                                     struct ledger_job **job)
{
    EACH_IN (candidate, &ledger->jobs)
        EACH_IN (step, &candidate->steps)
            if (step->pid == pid) {
                *job = candidate;
                return step;
            }
    return NULL;
}

void ledger_end_job(struct ledger *ledger, uint32_t id)
{
    struct ledger_job *job = ledger_find_job(ledger, id);
    if (!job)
        return;
    free(job->steps.items);
    size_t later = --ledger->jobs.count - (size_t)(job - ledger->jobs.items);
    memmove(job, job + 1, later * sizeof *job);
}

void ledger_end_step(struct ledger *ledger, pid_t pid)
{
    struct ledger_job *job = NULL;
    struct ledger_step *step = ledger_find_step(ledger, pid, &job);
    if (!step)
        return;
    *step = job->steps.items[--job->steps.count];
    if (job->steps.count == 0 && !job->held)
        ledger_end_job(ledger, job->id);
}

void ledger_clear(struct ledger *ledger)
{
    EACH_IN (job, &ledger->jobs)
        free(job->steps.items);
    free(ledger->jobs.items);
    ledger->jobs.items = NULL;
    ledger->jobs.count = 0;
}

int ledger_job_cpus(const struct ledger *ledger, const struct ledger_job *job)
{
    int threads = ledger->node_cores ? larger(1, ledger->node_cpus / ledger->node_cores) : 1;
    int cpus = job->cpus ? job->cpus : job->cores * threads;
    EACH_IN (step, &job->steps)
        cpus = larger(cpus, step->cpus);
    return larger(cpus, 1);
}

int ledger_reserved(const struct ledger *ledger, int unit)
{
    int reserved = 0;
    EACH_IN (job, &ledger->jobs)
        reserved += job->share[unit];
    return reserved;
}

/* What the job's steps hold, counting only grants that are at least as firm as `weakest`. */
static int granted_to_steps(const struct ledger_job *job, int unit, enum claim_kind weakest)
{
    int contexts = 0;
    EACH_IN (step, &job->steps)
        if (step->granted && step->kind <= weakest && (step->units & 1U << unit))
            contexts += step->contexts;
    return contexts;
}

int ledger_outside(const struct ledger *ledger, const struct hfi_units *units, int unit)
{
    int in_use = units->unit[unit].total - units->unit[unit].free;
    EACH_IN (job, &ledger->jobs)
        in_use -= smaller(job->share[unit], granted_to_steps(job, unit, CLAIM_WHOLE_JOB));
    return larger(in_use, 0);
}

/* What neither another job nor a process outside the ledger has. */
static int untaken(const struct ledger *ledger, const struct ledger_job *job,
                   const struct hfi_units *units, int unit)
{
    int others = ledger_reserved(ledger, unit) - job->share[unit];
    return larger(0, units->unit[unit].total - others - ledger_outside(ledger, units, unit));
}

static int kept_back(const struct ledger *ledger)
{
    int unallocated = ledger->node_cpus;
    EACH_IN (job, &ledger->jobs)
        unallocated -= job->sized ? ledger_job_cpus(ledger, job) : 0;
    return divide_up(larger(unallocated, 0), ledger->ranks_per_context);
}

static int due_of(const struct ledger *ledger, const struct ledger_job *job)
{
    return divide_up(ledger_job_cpus(ledger, job), ledger->ranks_per_context);
}

/* The most that the job may hold. What was kept back for its own CPUs is its due. */
static int ceiling(const struct ledger *ledger, const struct ledger_job *job,
                   const struct hfi_units *units, int unit)
{
    int room = untaken(ledger, job, units, unit);
    return larger(room - kept_back(ledger), smaller(due_of(ledger, job), room));
}

void ledger_size_job(const struct ledger *ledger, struct ledger_job *job,
                     const struct hfi_units *units)
{
    int cpus = ledger_job_cpus(ledger, job);
    job->sized = true;
    for (int unit = 0; unit < UNITS_LIMIT; unit++) {
        int64_t proportional =
            (int64_t)units->unit[unit].total * cpus / larger(ledger->node_cpus, cpus);
        int share = smaller(larger(cpus, (int)proportional), ceiling(ledger, job, units, unit));
        job->share[unit] = larger(job->share[unit], share);
    }
}

/* The job keeps contexts back for its idle CPUs, as the node does for unallocated ones. */
static int kept_for_other_steps(const struct ledger *ledger, const struct ledger_job *job,
                                const struct ledger_step *claimant)
{
    int idle = ledger_job_cpus(ledger, job) - claimant->cpus;
    EACH_IN (step, &job->steps)
        idle -= step->granted && step->kind != CLAIM_WHOLE_JOB ? step->cpus : 0;
    return divide_up(larger(idle, 0), ledger->ranks_per_context);
}

static struct hfi_grant offer_on_unit(const struct ledger *ledger, const struct ledger_job *job,
                                      const struct ledger_step *step, const struct hfi_units *units,
                                      struct hfi_claim claim, int unit)
{
    int share = job->share[unit];
    if (claim.kind == CLAIM_WHOLE_JOB)
        return (struct hfi_grant){.contexts = share, .most = share};
    int limit =
        claim.may_borrow ? untaken(ledger, job, units, unit) : ceiling(ledger, job, units, unit);
    /* A tentative grant yields to a need: its program may well use no contexts at all. */
    int most = larger(share, limit) - granted_to_steps(job, unit, CLAIM_FIRM);
    int fair = share - granted_to_steps(job, unit, CLAIM_TENTATIVE) -
               kept_for_other_steps(ledger, job, step);
    most = larger(0, smaller(most, units->unit[unit].free));
    return (struct hfi_grant){.contexts = smaller(smaller(fair, claim.want), most), .most = most};
}

static void record_grant(struct ledger_step *step, struct hfi_claim claim, int contexts)
{
    step->granted = true;
    step->kind = claim.kind;
    step->units = claim.units;
    step->contexts = contexts;
}

struct hfi_grant ledger_grant(const struct ledger *ledger, struct ledger_job *job,
                              struct ledger_step *step, const struct hfi_units *units,
                              struct hfi_claim claim)
{
    ledger_size_job(ledger, job, units);
    struct hfi_grant grant = {.contexts = INT_MAX, .most = INT_MAX};
    for (int unit = 0; unit < UNITS_LIMIT; unit++) {
        if (!(claim.units & 1U << unit))
            continue;
        struct hfi_grant offer = offer_on_unit(ledger, job, step, units, claim, unit);
        grant.contexts = smaller(grant.contexts, offer.contexts);
        grant.most = smaller(grant.most, offer.most);
    }
    if (claim.units == 0 || claim.need > grant.most)
        return (struct hfi_grant){.most = claim.units ? grant.most : 0};

    grant.contexts = larger(grant.contexts, claim.need);
    record_grant(step, claim, grant.contexts);
    /* Overcommitted tasks reserve nothing; what they really open counts as taken from outside. */
    int reservable = CONTEXTS_PER_CPU_LIMIT * ledger_job_cpus(ledger, job);
    for (int unit = 0; unit < UNITS_LIMIT && claim.kind != CLAIM_WHOLE_JOB; unit++) {
        if (!(claim.units & 1U << unit))
            continue;
        int held = granted_to_steps(job, unit, CLAIM_FIRM) +
                   (claim.kind == CLAIM_TENTATIVE ? grant.contexts : 0);
        job->share[unit] = larger(job->share[unit], smaller(held, reservable));
    }
    return grant;
}

/* Each step rounds its need up, so steps that share no CPU can need more than their job's due. */
static bool is_steps_due(const struct ledger *ledger, const struct ledger_job *job,
                         const struct ledger_step *claimant, int need)
{
    int cpus = claimant->cpus;
    EACH_IN (step, &job->steps)
        cpus += step->granted && step->kind == CLAIM_FIRM ? step->cpus : 0;
    return cpus <= ledger_job_cpus(ledger, job) &&
           need <= divide_up(claimant->cpus, ledger->ranks_per_context);
}

/* What the other jobs, and those yet to come, are due and have not taken. */
static int due_to_others(const struct ledger *ledger, const struct ledger_job *job, int unit)
{
    int due = kept_back(ledger);
    EACH_IN (other, &ledger->jobs)
        if (other != job && other->sized)
            due += larger(0, due_of(ledger, other) - granted_to_steps(other, unit, CLAIM_FIRM));
    return due;
}

static bool owes(const struct ledger *ledger, const struct ledger_job *job,
                 const struct ledger_step *step, const struct hfi_units *units,
                 struct hfi_claim claim)
{
    for (int unit = 0; unit < UNITS_LIMIT; unit++) {
        int spare = units->unit[unit].free - claim.need;
        bool is_due = claim.need + granted_to_steps(job, unit, CLAIM_FIRM) <= due_of(ledger, job) ||
                      (is_steps_due(ledger, job, step, claim.need) &&
                       spare >= due_to_others(ledger, job, unit));
        if ((claim.units & 1U << unit) && (spare < 0 || !is_due))
            return false;
    }
    return claim.kind == CLAIM_FIRM && claim.units;
}

bool ledger_grant_owed(const struct ledger *ledger, const struct ledger_job *job,
                       struct ledger_step *step, const struct hfi_units *units,
                       struct hfi_claim claim)
{
    if (owes(ledger, job, step, units, claim))
        record_grant(step, claim, claim.need);
    return step->granted;
}

struct hfi_grant ledger_answer(const struct ledger *ledger, struct ledger_job *job,
                               struct ledger_step *step, const struct hfi_units *units,
                               struct hfi_claim claim)
{
    struct ledger_step before = *step;
    claim.units &= hfi_units_present(units);
    if (claim.kind != CLAIM_WHOLE_JOB)
        claim.need = smaller(claim.need, CONTEXTS_PER_CPU_LIMIT * larger(step->tasks, step->cpus));
    claim.need = larger(claim.need, 1);
    step->granted = false;
    struct hfi_grant grant = ledger_grant(ledger, job, step, units, claim);
    if (!grant.contexts && ledger_grant_owed(ledger, job, step, units, claim))
        grant = (struct hfi_grant){claim.need, claim.need};
    if (!step->granted ||
        (before.granted && before.kind <= step->kind && before.contexts >= step->contexts))
        *step = before;
    return grant;
}
