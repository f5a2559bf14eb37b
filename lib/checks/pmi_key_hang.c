/* Tells the plugin who can do without PMIx's hash store, which costs memory in every rank. */
#include "lib/checks/check.h"

#include "lib/util/files.h"

static char *store_in_users_file(const struct situation *here)
{
    const char *home = variable(here, "HOME");
    AUTO_FREE char *path = text_format("%s/.pmix/mca-params.conf", home ? home : "");
    AUTO_FREE char *text = file_read(path, SMALL_FILE_LIMIT);
    return mca_text_value(text, "gds", &(int){0});
}

void check_pmi_key_hang(struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    if (!text_starts(here->facts->mpi_type, "pmix"))
        return;
    AUTO_FREE char *from_file = store_in_users_file(here);
    const char *chosen =
        variable(here, "PMIX_MCA_gds") ? variable(here, "PMIX_MCA_gds") : from_file;
    put_flag(here->answer, "ignores_attributes", mpi && mpi->family == FAMILY_OPEN_MPI);
    put_text(here->answer, "chosen_store", chosen);

    bool asks_without_rank = mpi && mpi->family == FAMILY_MPICH && mpi->speaks_pmix &&
                             list_has("4.2.0,4.2.1", mpi->version) && here->facts->nodes > 1;
    bool fixed = policy_fixes(here->plan->policy, ID_PMI_KEY_HANG);
    if (!asks_without_rank || (fixed && (!chosen || text_equal(chosen, "hash"))))
        return;
    finding_remedy(warn(here, ID_PMI_KEY_HANG,
                        "%s will wait for ever in MPI_Init, for a PMIx key that it cannot find",
                        mpi->title),
                   fixed ? "Set PMIX_MCA_gds=hash, or leave it unset" : "Run with --mpi-diag");
}
