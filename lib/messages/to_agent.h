/* What an agent is told of its step when it starts. Root writes this before the tasks are forked.
 */
#pragma once

#include "lib/hfi/units.h"
#include "lib/messages/srun_link.h"
#include "lib/policy/plan.h"
#include "lib/policy/step_facts.h"

struct agent_orders {
    uint32_t job, step;
    char *node;
    int owner;    /* the process that the agent must not outlive: slurmstepd */
    char *socket; /* on which the probe is to ask; NULL for no probe */
    struct policy policy;
    struct step_facts facts;
    /* What root has found and changed. */
    struct findings findings;
    struct changes changes;
    char *hostid, *own_hostid; /* the tasks' and the node's; NULL where they are not compared */
    /* For Omni-Path contexts. */
    struct hfi_units units;
    int ticket, ranks_per_context;
    /* For reporting. */
    struct srun_link srun;
    bool srun_is_outside; /* it runs in no step, as under salloc on a login host */
    char *report_file, *slurm_bin, *slurm_conf;
};
DECLARE_MESSAGE(agent_orders);
