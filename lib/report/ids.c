#include "lib/report/ids.h"

static const char *const launch_checks[] = {
    ID_BINARY_DIFFERS,    ID_CMA_DENIED,          ID_CPU_BIND_CONFLICT,
    ID_CXI_NO_VNI,        ID_DUPLICATE_HOSTID,    ID_GPU_AWARE_MISSING,
    ID_HFI_CONTEXTS,      ID_HOSTNAME_UNRESOLVED, ID_ILLEGAL_INSTRUCTION,
    ID_LINK_DOWN,         ID_MEMLOCK_LIMIT,       ID_MISSING_LIBRARY,
    ID_MIXED_MPI,         ID_MR_CACHE_FAULT,      ID_OFI_PROVIDER,
    ID_OPEN_FILE_LIMIT,   ID_PMI_KEY_HANG,        ID_PMI_MISMATCH,
    ID_PMIX_INCOMPATIBLE, ID_RMA_WINDOW,          ID_SHM_FULL,
    ID_TCP_UNREACHABLE,   ID_UCX_UNAVAILABLE,
};

bool id_is_launch_check(const char *id)
{
    for (size_t i = 0; i < COUNT_OF(launch_checks); i++)
        if (text_equal(launch_checks[i], id))
            return true;
    return false;
}

char *launch_check_ids(void)
{
    char *list = NULL;
    for (size_t i = 0; i < COUNT_OF(launch_checks); i++)
        text_append(&list, "%s%s", i ? ", " : "", launch_checks[i]);
    return list;
}
