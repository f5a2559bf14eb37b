/* The ledger at work: kept in its file, and in step with the driver, the processes and Slurm. */
#pragma once

#include "daemon/background_child.h"
#include "daemon/health.h"
#include "daemon/ledger.h"
#include "lib/policy/config.h"

struct contexts {
    const struct config *config;
    const struct health *health;
    struct ledger ledger;
    bool saving_fails;
    int64_t last_release;
    struct event *sweep;
    /* How to ask Slurm about this node, as root callers have told it. */
    char *node, *slurm_conf;
    struct background_child size_query, jobs_query;
    int64_t size_asked, next_jobs_query;
    int jobs_query_interval;
    struct {
        uint32_t *items;
        size_t count;
    } jobs_in_doubt;
};

void contexts_open(struct contexts *contexts, struct event_base *events,
                   const struct config *config, const struct health *health);
void contexts_close(struct contexts *contexts);

struct hfi_units contexts_units(const struct contexts *contexts);
/* Takes the node's name from a root caller, and looks up its size if that is due. */
void contexts_learn_node(struct contexts *contexts, const char *node, const char *slurm_conf);
/* False for a moment while Slurm is first being asked for the node's size. */
bool contexts_ready(struct contexts *contexts);
/* Drops the steps whose process is gone. */
void contexts_reclaim(struct contexts *contexts);
/* Gives the jobs that the prolog holds their shares, and saves the ledger. */
void contexts_changed(struct contexts *contexts);
