/* What a launch check is given, and may use. Each is one file, and one row of launch_checks.h. */
#pragma once

#include "lib/hfi/use.h"
#include "lib/messages/to_srun.h"
#include "lib/policy/launch_checks.h"
#include "lib/policy/step_facts.h"
#include "lib/program/program.h"

struct situation {
    const char *id; /* of the check that runs */
    const struct step_facts *facts;
    struct program *program;
    const struct mpi *mpi;              /* the program's; NULL where it is hidden */
    const struct text_map *environment; /* the plan's */
    struct hfi_use hfi_use;
    bool without_files; /* the user's file system is too slow, and must not be touched again */
    /* The results. */
    struct plan *plan;
    struct traits *traits;
    bool needs_rank_keys;
};

#define DECLARE_CHECK(name, id, needs, holds) void check_##name(struct situation *here);
#define DECLARE_NOTHING(id)
LAUNCH_CHECKS(DECLARE_CHECK, DECLARE_NOTHING)

struct finding *warn(struct situation *here, const char *format, ...) PRINTF_LIKE(2);
const char *variable(const struct situation *here, const char *name);
/* False if the MPI and its launcher are known to share no protocol. It needs `here->mpi`. */
bool forms_one_world(const struct situation *here);
/* Whether it is starting MPI or, where no probe will tell, has the call. */
bool may_start_mpi(const struct situation *here);
/* Whether a fabric device's file, as a pattern below sysfs's class folder, exists. */
bool node_has(const struct situation *here, const char *pattern);
/* Whether the node has a fabric adapter that is not known to be down. */
bool node_has_fabric(const struct situation *here);
/* Whether the program may use it too, so that its traffic need not go over TCP. */
bool may_use_fabric(const struct situation *here);
