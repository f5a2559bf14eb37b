/* libfabric is told to use only providers whose hardware or files are not here. */
#include "lib/checks/check.h"

#include "lib/program/libfabric.h"
#include "lib/util/files.h"

#include <string.h>

/* udev may rename any verbs device but an HFI, so mlx5_0 can be ibp59s0 or rocep1s0. */
static const struct {
    const char *provider, *device;
} hardware[] = {
    {"psm2", "infiniband/hfi*"}, {"opx", "infiniband/hfi*"}, {"cxi", "cxi/cxi*"},
    {"verbs", "infiniband/*"},   {"efa", "infiniband/*"},    {"mlx", "infiniband/*"},
};

static bool may_work(const struct situation *here, const char *provider)
{
    for (size_t i = 0; i < COUNT_OF(hardware); i++)
        if (strcasecmp(provider, hardware[i].provider) == 0)
            return node_has(here, hardware[i].device);
    return !text_starts(provider, "ofi_");
}

static void check_filter(struct situation *here, const char *place, const char *list)
{
    AUTO_STRINGS struct strings providers = strings_split(list, ",;");
    EACH_STRING (provider, &providers)
        if (may_work(here, *provider))
            return;
    if (mca_list_is_choice(list))
        finding_remedy(warn(here, "%s needs an adapter that this node lacks", place),
                       "Unset it, or name a provider that `mpi-diag health` lists on the nodes");
}

static void check_path(struct situation *here)
{
    const char *path = variable(here, "FI_PROVIDER_PATH");
    AUTO_STRINGS struct strings folders = strings_split(path, ":@");
    EACH_STRING (folder, &folders)
        if (**folder != '/' || files_exist(*folder, "lib*-fi.so*"))
            return;
    if (folders.count)
        finding_remedy(warn(here, "FI_PROVIDER_PATH=%s holds no provider", path),
                       "Unset it, or name the folder that has the lib*-fi.so files");
}

void check_ofi_provider(struct situation *here)
{
    if (!mpi_uses(here->mpi, here->environment, "ofi"))
        return;
    /* One file serves all of a site's nodes, and Open MPI takes another way where it has one. */
    bool has_other_way = open_mpi_can_use(here->mpi, here->environment, "pml", "ob1") ||
                         open_mpi_can_use(here->mpi, here->environment, "pml", "ucx");
    AUTO_TEXT_MAP struct text_map filters =
        libfabric_filters(here->mpi, here->environment, !has_other_way);
    EACH_IN (filter, &filters)
        check_filter(here, filter->name, filter->value);
    check_path(here);
}
