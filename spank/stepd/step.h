/*
 * The plugin inside slurmstepd. Root only gathers what Slurm and the node say. The first task to
 * start, already running as the user, decides for all the node's tasks and tells srun.
 */
#pragma once

#include "lib/hfi/units.h"
#include "lib/messages/launch_settings.h"
#include "lib/policy/plan.h"
#include "lib/policy/step_facts.h"
#include "spank/shared_page.h"
#include "spank/stepd/hostid.h"

#include <slurm/spank.h>

struct step {
    bool active;
    struct config config;
    struct launch launch;
    struct policy policy;
    struct plan plan; /* begun by root, and completed in the first task's copy */
    struct step_facts facts;
    uint32_t job, id;
    uid_t uid;
    gid_t gid;
    char *node, *srun_address;
    pid_t stepd;
    int64_t began; /* seconds since 1970 */
    bool has_ports;
    struct hfi_units units;
    int ticket; /* the daemon's name for the step; 0 if it keeps no record of it */
    struct hostid_choice hostid;
    struct handoff *handoff;
    int tasks_exited;
};

/* In the order that SPANK calls them. */
void step_begin(spank_t spank, const char *config_path);
void step_before_tasks(spank_t spank);
void step_task_privileged(void);
void step_task_starting(spank_t spank);
void step_task_exited(spank_t spank);
void step_end(void);
