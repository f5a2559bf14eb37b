/* The launch checks, which run in the step helper as the user. One file and one row each. */
#pragma once

#include "lib/hfi/use.h"
#include "lib/policy/plan.h"
#include "lib/policy/step_facts.h"
#include "lib/program/program.h"
#include "lib/report/ids.h"

struct situation {
    struct plan *plan;
    const struct step_facts *facts;
    struct program *program;
    const struct mpi *mpi;    /* the program's; NULL where it is hidden */
    json_object *environment; /* the plan's */
    json_object *answer;      /* what the plugin and srun need besides the plan */
};

void checks_run(struct situation *here);

struct finding *warn(struct situation *here, const char *id, const char *format, ...)
    PRINTF_LIKE(3);
const char *variable(const struct situation *here, const char *name);
/* Whether a fabric device's file, as a pattern below sysfs's class folder, exists. */
bool node_has(const struct situation *here, const char *pattern);
/* Whether the node has a fabric adapter that is not known to be down. */
bool node_has_fabric(const struct situation *here);
/* Whether the program may use it too, so that its traffic need not go over TCP. */
bool may_use_fabric(const struct situation *here);

void check_binary_differs(struct situation *here);
void check_cma_denied(struct situation *here);
void check_cxi_no_vni(struct situation *here);
void check_gpu_aware_missing(struct situation *here);
void check_hfi_route(struct situation *here);
void check_hostname_unresolved(struct situation *here);
void check_illegal_instruction(struct situation *here);
void check_memlock_limit(struct situation *here);
void check_missing_library(struct situation *here);
void check_mixed_mpi(struct situation *here);
void check_mr_cache_fault(struct situation *here);
void check_ofi_provider(struct situation *here);
void check_open_file_limit(struct situation *here);
void check_pmi_key_hang(struct situation *here);
void check_pmi_mismatch(struct situation *here);
void check_pmix_incompatible(struct situation *here);
void check_rma_window(struct situation *here);
void check_shm_full(struct situation *here);
void check_tcp_unreachable(struct situation *here);
void check_ucx_unavailable(struct situation *here);
