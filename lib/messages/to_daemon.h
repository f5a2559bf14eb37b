/* The requests that mpi-diagd takes, and its replies. docs/formats.md says who may send each. */
#pragma once

#include "lib/hfi/claim.h"
#include "lib/hfi/units.h"
#include "lib/history/entry.h"
#include "lib/messages/message.h"
#include "lib/report/finding.h"

/* A job, and how the daemon can ask Slurm about its node. */
struct job_on_node {
    uint32_t job, uid;
    char *node, *slurm_conf;
};

/* All is zero unless the site has chosen it, and it is due. */
struct drain_order {
    char *fault, *slurm_bin;
    char *would_drain; /* in place of `fault` in a dry run, which an older hook must not act on */
    char *id, *limit;
    char *own_reason; /* of mpi-diag's present drain, for the last two flags */
    bool stays_out, may_resume, is_unsettled;
};

#define OUTCOME_DRAINING "draining" /* said first, as the hook may not get to say more */
#define OUTCOME_DRAINED "drained"
#define OUTCOME_BRAKED "braked"
#define OUTCOME_RESUMED "resumed"
#define OUTCOME_GONE "gone" /* someone has lifted the drain, or changed its reason */

struct drain_outcome {
    char *outcome;
    char *reason; /* while the node is drained */
};
DECLARE_MESSAGE(drain_outcome);

struct job_begin {
    struct job_on_node job;
    int cpus;
};
DECLARE_MESSAGE(job_begin);

struct job_end {
    struct job_on_node job;
};
DECLARE_MESSAGE(job_end);

struct job_reply {
    struct hfi_units units;
    struct drain_order drain;
};
DECLARE_MESSAGE(job_reply);

struct step_begin {
    struct job_on_node job;
    uint32_t step;
    int job_cores, cpus, tasks;
    struct entry record; /* so far; a step_record will follow, unless this has no job */
};
DECLARE_MESSAGE(step_begin);

struct step_reply {
    int ticket; /* the daemon's name for the step; 0 if it keeps no record of it */
    struct hfi_units units;
    struct findings findings;
    bool has_ports, ports_down;
};
DECLARE_MESSAGE(step_reply);

/* Its first task has ended, so its contexts may soon be free. */
struct step_ending {
    int ticket;
};
DECLARE_MESSAGE(step_ending);

struct step_end {
    int ticket;
};
DECLARE_MESSAGE(step_end);

/* From root, for the history, when the step has ended. */
struct step_record {
    struct entry record;
};
DECLARE_MESSAGE(step_record);

/* From anyone, for the history. Only its job, step, end and `reported` are taken. */
struct step_news {
    struct entry record;
};
DECLARE_MESSAGE(step_news);

struct grant_request {
    int ticket;
    struct hfi_claim claim;
};
DECLARE_MESSAGE(grant_request);

struct grant_reply {
    struct hfi_grant grant;
    struct hfi_units units; /* none while the daemon is still asking Slurm for the node's size */
    bool retry;
};
DECLARE_MESSAGE(grant_reply);

/* The reply in that case. */
struct grant_later {
    bool retry;
};
DECLARE_MESSAGE(grant_later);

struct health_request {
    bool refresh;
};
DECLARE_MESSAGE(health_request);

struct fabric_event {
    int64_t time; /* seconds since 1970 */
    char *id, *text;
};

struct fabric_events {
    struct fabric_event *items;
    size_t count;
};
extern const struct type FABRIC_EVENTS_TYPE;

struct health_summary {
    char *verdict;
    json_object *age, *ports; /* passed on to reports as they are; no age before the first sample */
    bool settled, sampling;
    bool braked; /* the node is due to be drained, but too many others are */
    struct fabric_events events;
};

struct health_reply {
    struct findings findings;
    struct health_summary health;
    struct drain_order drain;
};
DECLARE_MESSAGE(health_reply);
