/* MPICH 4.2 waits for two PMIx keys. Root has stored them, but only the hash store shows them. */
#include "lib/checks/check.h"

#include "lib/util/files.h"

/* NULL if the user has not chosen one. */
static char *chosen_store(const struct situation *here)
{
    const char *home = variable(here, "HOME");
    if (variable(here, "PMIX_MCA_gds") || here->without_files)
        return text_copy(variable(here, "PMIX_MCA_gds"));
    AUTO_FREE char *path = text_format("%s/.pmix/mca-params.conf", home ? home : "");
    AUTO_FREE char *text = file_read(path, SMALL_FILE_LIMIT);
    return mca_text_value(text, "gds", &(int){0});
}

static void set_unless_set(struct situation *here, const char *name, const char *value)
{
    if (!variable(here, name))
        plan_set(here->plan, here->id, name, value);
}

static bool may_ask(const struct mpi *mpi)
{
    return !mpi || mpi->family == FAMILY_UNKNOWN || (mpi->speaks_pmix && mpi->asks_for_keys);
}

/* The hash store costs memory in every rank. MPICH 4.2.3 names the job, which any store serves. */
static bool needs_hash_store(const struct situation *here)
{
    return may_ask(here->mpi) && !(here->mpi && text_equal(here->mpi->version, "4.2.3"));
}

static void show_keys(struct situation *here, const char *store)
{
    if (needs_hash_store(here)) {
        here->needs_rank_keys = !store || text_equal(store, "hash");
        if (!store)
            plan_set(here->plan, here->id, "PMIX_MCA_gds", "hash");
    }
    if (!may_ask(here->mpi))
        return;
    /* The file describes the whole node; this has hwloc apply the reader's own cgroup. */
    if (!here->facts->lacks_topology)
        set_unless_set(here, "HWLOC_THISSYSTEM_ALLOWED_RESOURCES", "1");
    /* The key must exist all the same, and from 2.13 hwloc prints an error for its empty name. */
    else
        set_unless_set(here, "HWLOC_HIDE_ERRORS", "2");
}

void check_pmi_key_hang(struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    if (!text_starts(here->facts->mpi_type, "pmix"))
        return;
    AUTO_FREE char *store = chosen_store(here);
    if (here->facts->has_pmix_keys)
        show_keys(here, store);

    bool asks_without_rank = mpi && mpi->family == FAMILY_MPICH && mpi->speaks_pmix &&
                             list_has("4.2.0,4.2.1", mpi->version) && here->facts->nodes > 1;
    bool may_fix = policy_fixes(here->plan->policy, here->id);
    if (!asks_without_rank || (may_fix && (!store || text_equal(store, "hash"))))
        return;
    finding_remedy(warn(here,
                        "%s will wait for ever in MPI_Init, for a PMIx key that it cannot find",
                        mpi->title),
                   may_fix ? "Set PMIX_MCA_gds=hash, or leave it unset" : "Run with --mpi-diag");
}
