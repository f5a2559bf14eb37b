#include "agent/rank_launch.h"

#include "agent/hostid.h"
#include "agent/launch.h"
#include "agent/pmix_store.h"
#include "agent/settings.h"
#include "agent/timed_inspection.h"
#include "lib/messages/changes_variable.h"
#include "lib/util/deadline.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    DECISIONS_KEPT = 32,
    ANSWER_LIMIT_MS = 1000,
    /* So that srun ends the step before a script can go on, or prints before mpirun ends it. */
    LINGER_UNDER_SCRIPT_MS = 3000,
    LINGER_UNDER_MPIRUN_MS = 600,
};

static struct remembered {
    char *key;
    struct decision *decision;
} remembered[DECISIONS_KEPT];
static size_t oldest;

/* The variables that the checks read, but for those in which a launcher numbers its ranks. */
static bool bears_on_checks(const char *name)
{
    static const char *const starts[] = {"OMPI_MCA_osc",
                                         "OMPI_MCA_btl",
                                         "OMPI_MCA_pml",
                                         "OMPI_MCA_mtl",
                                         "OMPI_MCA_mca_",
                                         "PMIX_MCA_",
                                         "MPIR_CVAR_",
                                         "MPICH_",
                                         "PSM2_",
                                         "HFI_",
                                         "FI_",
                                         "UCX_",
                                         "OMP_",
                                         "OPAL_",
                                         "I_MPI_PMI",
                                         "I_MPI_OFI_",
                                         "I_MPI_FABRICS",
                                         "OMPI_MCA_opal_common_ofi",
                                         "OMPI_MCA_mpi_memory",
                                         CHANGES_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(name, starts[i]))
            return true;
    return false;
}

/* Equal for processes that the checks would judge alike. */
static char *key_of(const struct rank_record *rank, const struct question *question,
                    const struct text_map *environment)
{
    struct stat program = {0};
    AUTO_FREE char *link = text_format("/proc/%d/exe", rank->pid);
    stat(link, &program);
    char *key = text_format("%llu %lld %d %d %d %d %d %d", (unsigned long long)program.st_ino,
                            (long long)program.st_mtime, rank->facts.launcher, rank->launcher_pid,
                            rank->facts.descends_from_step, rank->size, rank->facts.thread_level,
                            rank->facts.cpus);
    for (char **file = question->words; *file; file++)
        text_append(&key, "\n%s", *file);
    EACH_IN (pair, environment)
        if (bears_on_checks(pair->name))
            text_append(&key, "\n%s=%s", pair->name, pair->value);
    return key;
}

/* The step's facts, with the world that this rank really belongs to. */
static struct step_facts facts_for(const struct agent *agent, const struct rank_record *rank)
{
    struct step_facts facts = agent->facts;
    facts.rank = rank->facts;
    facts.is_batch = false;
    facts.may_change = NULL;
    if (rank->facts.launcher == LAUNCHER_SRUN)
        return facts;
    facts.mpi_type = "mpirun";
    facts.has_pmix_keys = facts.has_pmi_kinds = false;
    facts.tasks = rank->size;
    facts.local_tasks = rank->local_size;
    facts.nodes = rank->local_size < rank->size ? larger(facts.job_nodes, 2) : 1;
    return facts;
}

/* In PMIx 5's own store, the entry that root made for a rank passes for another key's value. */
static bool is_guess(const struct plan *plan, const char *name)
{
    const char *stores = plan_get(plan, "PMIX_GDS_MODULE");
    if (text_equal(name, PMIX_STORE_VARIABLE))
        return stores && !strstr(stores, "shmem");
    return text_starts(name, "OMPI_MCA_") || text_starts(name, "PSM2_") ||
           text_starts(name, "HWLOC_");
}

/*
 * The tasks were given settings that are safe for any program, in case the probe should not reach
 * it. Now exact ones take their place.
 */
static struct changes take_back_guesses(struct plan *plan, const struct changes *inherited)
{
    struct changes undone = {0};
    EACH_IN (change, inherited) {
        if (!is_guess(plan, change->name) ||
            !text_equal(plan_get(plan, change->name), change->value))
            continue;
        text_map_unset(&plan->environment, change->name);
        text_map_set(&plan->environment, change->name, change->previous);
        record_copy(&CHANGE_TYPE, APPEND(&undone), change);
    }
    return undone;
}

static bool has_gone(int asker)
{
    return poll(&(struct pollfd){asker, POLLRDHUP, 0}, 1, 0) != 0;
}

/* NULL if the rank has gone on without it, which is then not reported either. */
static struct decision *decide(struct agent *agent, int asker, const struct rank_record *rank,
                               const struct question *question)
{
    CLEANUP(launch_clear)
    struct launch launch = {
        .facts = facts_for(agent, rank),
        .plan = plan_create(&agent->orders.policy, environment_from(question->environment))};
    AUTO_CHANGES struct changes inherited =
        changes_variable_read(plan_get(&launch.plan, CHANGES_VARIABLE));
    AUTO_CHANGES struct changes undone = take_back_guesses(&launch.plan, &inherited);
    struct subject subject = {.rank = rank, .files = question->words};
    launch.timed_out = !timed_inspection(&launch.found, &launch.plan, &launch.facts, &subject);
    if (has_gone(asker))
        return NULL;
    const char *hostid = hostid_add_to_plan(agent, &launch.plan, launch.facts.nodes > 1);
    if (launch.found.sees_mpi) {
        launch_decide(agent, &launch);
        settings_undo(launch.decision, &undone);
        settings_write(launch.decision, &launch.plan, &inherited);
    } else {
        findings_copy(&launch.plan.findings, &launch.found.findings);
        launch.decision = allocate(sizeof *launch.decision);
    }

    /* Under mpirun, or in a batch script, a refusal ends only that program's ranks. */
    bool ends_step = rank->facts.launcher == LAUNCHER_SRUN;
    if (ends_step ? !rank->facts.is_direct : !agent->facts.is_batch)
        launch.decision->header.linger_ms =
            ends_step ? LINGER_UNDER_SCRIPT_MS : LINGER_UNDER_MPIRUN_MS;
    launch_report(agent, &launch,
                  (struct node_report){.at_init = true,
                                       .hostid = (char *)hostid,
                                       .refused = launch.decision->header.refused && ends_step});
    struct decision *decision = launch.decision;
    launch.decision = NULL;
    return decision;
}

static const struct decision *decision_for(struct agent *agent, int asker,
                                           const struct rank_record *rank,
                                           const struct question *question,
                                           const struct text_map *environment)
{
    AUTO_FREE char *key = key_of(rank, question, environment);
    for (size_t i = 0; i < DECISIONS_KEPT; i++)
        if (remembered[i].decision && text_equal(remembered[i].key, key))
            return remembered[i].decision;
    struct remembered *slot = &remembered[oldest++ % DECISIONS_KEPT];
    free(slot->decision);
    slot->decision = decide(agent, asker, rank, question);
    text_replace(&slot->key, text_copy(key));
    return slot->decision;
}

void rank_launch_answer(struct agent *agent, int asker, pid_t pid, const struct question *question)
{
    AUTO_TEXT_MAP struct text_map environment = environment_from(question->environment);
    struct rank_record *rank =
        records_add(&agent->records, pid, agent->orders.owner, &agent->facts, &environment);
    if (!rank || has_gone(asker))
        return;
    if (agent->script_listener >= 0)
        script_take_launch(&agent->script, rank->launcher_pid);
    rank->facts.thread_level = question->header.thread_level;
    rank->facts.cpus = question->header.cpus;
    rank->facts.is_direct =
        rank->facts.launcher == LAUNCHER_SRUN && text_equal(rank->path, agent->program_path);
    if (rank->facts.is_direct && agent->program_name)
        text_replace(&rank->name, text_copy(agent->program_name));

    /* What an MPI program starts is its own business. */
    const struct decision *shared =
        rank->is_child ? NULL : decision_for(agent, asker, rank, question, &environment);
    AUTO_FREE struct decision *own = allocate(sizeof *own);
    if (shared)
        settings_for_rank(own, shared, rank->local_number);
    pmix_store_answer(asker, own, rank->local_size);
}

void rank_launch_answer_hostid(struct agent *agent, int asker, pid_t pid,
                               const struct question *question)
{
    AUTO_TEXT_MAP struct text_map environment = environment_from(question->environment);
    CLEANUP(records_clear) struct rank_records alone = {0};
    const struct rank_record *rank =
        records_add(&alone, pid, agent->orders.owner, &agent->facts, &environment);
    AUTO_FREE struct decision *decision = allocate(sizeof *decision);
    if (rank)
        decision->header.hostid = hostid_to_give(agent, facts_for(agent, rank).nodes > 1);
    decision_send(asker, decision, deadline_in(ANSWER_LIMIT_MS));
}
