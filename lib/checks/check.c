#include "lib/checks/check.h"

#include "lib/util/files.h"

struct finding *warn(struct situation *here, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *summary = text_vformat(format, arguments);
    va_end(arguments);
    return finding_add(&here->plan->findings, here->id, SEVERITY_WARNING, "%s", summary);
}

const char *variable(const struct situation *here, const char *name)
{
    return text_map_get(here->environment, name);
}

bool node_has(const struct situation *here, const char *pattern)
{
    AUTO_FREE char *classes = text_format("%s/class", here->facts->sysfs);
    return files_exist(classes, pattern);
}

bool node_has_fabric(const struct situation *here)
{
    return !here->facts->ports_down &&
           (node_has(here, "infiniband/*") || node_has(here, "cxi/cxi*"));
}

/* Many Ethernet cards show as RoCE devices, which an Open MPI without UCX or libfabric ignores. */
bool may_use_fabric(const struct situation *here)
{
    const struct mpi *mpi = here->mpi;
    return node_has_fabric(here) &&
           (!mpi || mpi->family != FAMILY_OPEN_MPI || mpi_uses(mpi, here->environment, "ucx") ||
            mpi_uses(mpi, here->environment, "ofi") || node_has(here, "infiniband/hfi*") ||
            node_has(here, "infiniband/qib*") ||
            open_mpi_can_use(mpi, here->environment, "btl", "openib"));
}
