/* What the parts of the agent share. There is one agent for each node and step, run as the user. */
#pragma once

#include "agent/rank_records.h"
#include "lib/delivery/outlet.h"
#include "lib/messages/run_orders.h"
#include "lib/messages/to_agent.h"
#include "lib/script/script.h"

struct agent {
    struct agent_orders orders;
    struct run_orders run; /* has a socket only under `mpi-diag run` */
    struct outlet outlet;
    int listener; /* for the probe; -1 without it */
    /* From the launch of the step's tasks. */
    struct step_facts facts;
    char *program_name, *program_path; /* that they run, behind any wrappers; or NULL */
    bool srun_answers;

    bool daemon_failed;  /* it is not waited for again */
    struct strings told; /* the findings so far, so that none is repeated for each program */
    struct rank_records records;
    /* Of a batch step. */
    struct script script;
    int script_listener; /* for its steps' sruns, and for root; -1 in any other step */
};
