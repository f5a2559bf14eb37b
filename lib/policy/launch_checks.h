/*
 * The table of launch checks. Their ids are what `no-ID` can skip and a site can opt into.
 *
 * CHECK(name, id, needs, holds) runs check_NAME, from lib/checks/NAME.c, in this order.
 *   needs  NEEDS_NOTHING; NEEDS_FILES, the user's; or NEEDS_MPI, one that was seen in the program
 *   holds  ON_ANY_NODE if `mpi-diag inspect` can judge it too, or else ON_THIS_NODE
 * ELSEWHERE(id) is one that is made outside lib/checks.
 */
#pragma once

#include "lib/report/ids.h"

#define LAUNCH_CHECKS(CHECK, ELSEWHERE)                                                            \
    CHECK(missing_library, "missing-library", NEEDS_FILES, ON_ANY_NODE)                            \
    CHECK(illegal_instruction, ID_ILLEGAL_INSTRUCTION, NEEDS_FILES, ON_ANY_NODE)                   \
    CHECK(mixed_mpi, "mixed-mpi", NEEDS_MPI, ON_ANY_NODE)                                          \
    CHECK(pmi_mismatch, "pmi-mismatch", NEEDS_NOTHING, ON_THIS_NODE)                               \
    CHECK(pmix_incompatible, "pmix-incompatible", NEEDS_MPI, ON_THIS_NODE)                         \
    CHECK(pmi_key_hang, ID_PMI_KEY_HANG, NEEDS_NOTHING, ON_THIS_NODE)                              \
    CHECK(memory_kinds_ignored, ID_MEMORY_KINDS, NEEDS_NOTHING, ON_THIS_NODE)                      \
    CHECK(binary_differs, ID_BINARY_DIFFERS, NEEDS_FILES, ON_THIS_NODE)                            \
    CHECK(rma_window, "rma-window-failed", NEEDS_FILES, ON_ANY_NODE)                               \
    CHECK(memlock_limit, "memlock-limit", NEEDS_NOTHING, ON_THIS_NODE)                             \
    CHECK(open_file_limit, "open-file-limit", NEEDS_NOTHING, ON_THIS_NODE)                         \
    CHECK(shm_full, "shm-full", NEEDS_MPI, ON_THIS_NODE)                                           \
    CHECK(cma_denied, "cma-denied", NEEDS_MPI, ON_THIS_NODE)                                       \
    CHECK(hostname_unresolved, "hostname-unresolved", NEEDS_MPI, ON_THIS_NODE)                     \
    CHECK(tcp_unreachable, ID_TCP_UNREACHABLE, NEEDS_MPI, ON_THIS_NODE)                            \
    CHECK(ucx_unavailable, "ucx-unavailable", NEEDS_MPI, ON_THIS_NODE)                             \
    CHECK(ofi_provider, ID_OFI_PROVIDER, NEEDS_MPI, ON_THIS_NODE)                                  \
    CHECK(cxi_no_vni, "cxi-no-vni", NEEDS_MPI, ON_THIS_NODE)                                       \
    CHECK(mr_cache_fault, "mr-cache-fault", NEEDS_MPI, ON_THIS_NODE)                               \
    CHECK(gpu_aware_missing, "gpu-aware-missing", NEEDS_MPI, ON_THIS_NODE)                         \
    CHECK(cpu_oversubscribed, ID_CPU_OVERSUBSCRIBED, NEEDS_MPI, ON_THIS_NODE)                      \
    ELSEWHERE(ID_TASKS_UNUSED)      /* lib/verdict */                                              \
    ELSEWHERE(ID_CPU_BIND_CONFLICT) /* spank/srun */                                               \
    ELSEWHERE(ID_DUPLICATE_HOSTID)  /* spank/stepd */                                              \
    ELSEWHERE(ID_HFI_CONTEXTS)      /* lib/hfi */                                                  \
    ELSEWHERE(ID_LINK_DOWN)         /* lib/health */

bool id_is_launch_check(const char *id);
/* Sorted, and separated by commas. */
char *launch_check_ids(void);
