#include "lib/checks/hfi_route.h"

#include "lib/program/libfabric.h"

#include <string.h>

static bool will_open_adapter(const struct situation *here)
{
    const char *devices = variable(here, "PSM2_DEVICES");
    return here->facts->nodes > 1 || (devices && strcasestr(devices, "hfi"));
}

static enum hfi_route libfabric_route(const struct situation *here)
{
    static const enum hfi_route routes[] = {[OPA_NONE] = ROUTE_NONE,
                                            [OPA_PSM2] = ROUTE_LIBFABRIC,
                                            [OPA_OPX] = ROUTE_OPX,
                                            [OPA_OLD_OPX] = ROUTE_OLD_OPX,
                                            [OPA_UNSEEN_OPX] = ROUTE_UNKNOWN};
    return routes[libfabric_opa_provider(here->mpi, &here->program->linkage, here->environment)];
}

static enum hfi_route open_mpi_route(const struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    bool has_cm = open_mpi_can_use(mpi, here->environment, "pml", "cm");
    /* On one node, mtl/psm2 keeps to shared memory. */
    if (has_cm && open_mpi_can_use(mpi, here->environment, "mtl", "psm2"))
        return will_open_adapter(here) ? ROUTE_PSM2 : ROUTE_NONE;
    if (!mpi_uses(mpi, here->environment, "ofi"))
        return ROUTE_NONE;
    /* Sharing takes PSM2_MULTI_EP=0, under which Open MPI 5 aborts in MPI_Init. */
    enum hfi_route route = libfabric_route(here);
    return route == ROUTE_LIBFABRIC && mpi->major >= 5 ? ROUTE_UNKNOWN : route;
}

static enum hfi_route route_of(const struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    if (here->facts->is_batch || here->program->is_launcher)
        return ROUTE_LAUNCHER;
    /* The probe will tell whether, and with how many ranks, it really starts MPI. */
    if (!mpi || (here->facts->has_probe && !here->facts->rank.is_known))
        return ROUTE_HIDDEN;
    if (here->facts->rank.is_known && !forms_one_world(here))
        return ROUTE_NONE;
    if (mpi->family == FAMILY_OPEN_MPI)
        return open_mpi_route(here);
    if (mpi_uses(mpi, here->environment, "ofi"))
        return libfabric_route(here);
    if (mpi_uses(mpi, here->environment, "psm2"))
        return will_open_adapter(here) ? ROUTE_PSM2 : ROUTE_NONE;
    return mpi->device ? ROUTE_NONE : ROUTE_UNKNOWN;
}

/* btl/ofi opens a second context in every rank, and turns sharing off for the first. */
static void judge_btl(const struct situation *here, struct hfi_use *use)
{
    const struct mpi *mpi = program_open_mpi(here->program, here->environment);
    AUTO_MCA struct mca_setting btl =
        mca_lookup(mpi ? mpi->parameter_directory : NULL, here->environment, "btl");
    bool opens_second = mpi ? open_mpi_can_use(mpi, here->environment, "btl", "ofi") &&
                                  open_mpi_can_use(mpi, here->environment, "pml", "cm")
                            : !here->mpi && mca_list_allows(btl.value, "ofi");
    if (opens_second && libfabric_route(here) != ROUTE_NONE) {
        if (mca_list_is_choice(btl.value) || btl.source == MCA_OVERRIDE ||
            text_map_get(&here->program->line.assignments, "OMPI_MCA_btl"))
            use->btl_choice = here->mpi ? text_copy(btl.place) : NULL;
        else
            use->btl_fix = mca_list_excluding(btl.value, here->facts->exclude_btl);
    }
}

struct hfi_use hfi_use_of(const struct situation *here)
{
    if (!here->facts->exclude_btl || !policy_checks(here->plan->policy, ID_HFI_CONTEXTS))
        return (struct hfi_use){0};
    struct hfi_use use = {.route = route_of(here)};
    const struct mpi *mpi = here->mpi;
    use.certain = mpi && mpi->family == FAMILY_OPEN_MPI && use.route == ROUTE_PSM2;
    if (use.route == ROUTE_UNKNOWN && mpi)
        use.who = text_copy(libfabric_route(here) == ROUTE_UNKNOWN ? "libfabric's opx provider"
                                                                   : mpi->title);
    /* The variable replaces the list in Open MPI's files, which must be carried over. */
    if (!here->without_files)
        judge_btl(here, &use);
    return use;
}
