#include "lib/messages/to_daemon.h"

static const struct type JOB_ON_NODE_TYPE =
    RECORD(job_on_node, MEMBER(job_on_node, job), MEMBER(job_on_node, uid),
           MEMBER(job_on_node, node), MEMBER(job_on_node, slurm_conf));
static const struct type DRAIN_ORDER_TYPE = RECORD(
    drain_order, MEMBER_AS(drain_order, fault, "drain", TEXT_TYPE), MEMBER(drain_order, slurm_bin),
    MEMBER(drain_order, would_drain), MEMBER_AS(drain_order, id, "drain_id", TEXT_TYPE),
    MEMBER_AS(drain_order, limit, "drain_limit", TEXT_TYPE),
    MEMBER_OF(drain_order, stays_out, MARK_TYPE), MEMBER_OF(drain_order, may_resume, MARK_TYPE),
    MEMBER_AS(drain_order, is_unsettled, "unsettled", MARK_TYPE), MEMBER(drain_order, own_reason));
DEFINE_MESSAGE(drain_outcome, "drain-outcome", MEMBER(drain_outcome, outcome),
               MEMBER(drain_outcome, reason));

DEFINE_MESSAGE(job_begin, "job-begin", MEMBERS_OF(job_begin, job, JOB_ON_NODE_TYPE),
               MEMBER(job_begin, cpus));
DEFINE_MESSAGE(job_end, "job-end", MEMBERS_OF(job_end, job, JOB_ON_NODE_TYPE));
DEFINE_MESSAGE(job_reply, "ok", MEMBER_OF(job_reply, units, HFI_UNITS_TYPE),
               MEMBERS_OF(job_reply, drain, DRAIN_ORDER_TYPE));

DEFINE_MESSAGE(step_begin, "step-begin", MEMBERS_OF(step_begin, job, JOB_ON_NODE_TYPE),
               MEMBER(step_begin, step), MEMBER(step_begin, job_cores), MEMBER(step_begin, cpus),
               MEMBER(step_begin, tasks), MEMBER_OF(step_begin, record, ENTRY_TYPE));
DEFINE_MESSAGE(step_reply, "ok", MEMBER(step_reply, ticket),
               MEMBER_OF(step_reply, units, HFI_UNITS_TYPE),
               MEMBER_OF(step_reply, findings, FINDINGS_TYPE), MEMBER(step_reply, has_ports),
               MEMBER(step_reply, ports_down));
DEFINE_MESSAGE(step_ending, "step-ending", MEMBER(step_ending, ticket));
DEFINE_MESSAGE(step_end, "step-end", MEMBER(step_end, ticket));
DEFINE_MESSAGE(step_record, "step-record", MEMBER_OF(step_record, record, ENTRY_TYPE));
DEFINE_MESSAGE(step_news, "step-news", MEMBER_OF(step_news, record, ENTRY_TYPE));

DEFINE_MESSAGE(grant_request, "grant", MEMBER(grant_request, ticket),
               MEMBERS_OF(grant_request, claim, HFI_CLAIM_TYPE));
DEFINE_MESSAGE(grant_reply, "ok", MEMBERS_OF(grant_reply, grant, HFI_GRANT_TYPE),
               MEMBER_OF(grant_reply, units, HFI_UNITS_TYPE), MEMBER(grant_reply, retry));
DEFINE_MESSAGE(grant_later, "ok", MEMBER(grant_later, retry));

static const struct type FABRIC_EVENT_TYPE = RECORD(
    fabric_event, MEMBER(fabric_event, time), MEMBER(fabric_event, id), MEMBER(fabric_event, text));
const struct type FABRIC_EVENTS_TYPE = LIST_OF(FABRIC_EVENT_TYPE);
static const struct type HEALTH_SUMMARY_TYPE =
    RECORD(health_summary, MEMBER(health_summary, verdict), MEMBER(health_summary, age),
           MEMBER(health_summary, settled), MEMBER(health_summary, sampling),
           MEMBER(health_summary, braked), MEMBER(health_summary, ports),
           MEMBER_OF(health_summary, events, FABRIC_EVENTS_TYPE));

DEFINE_MESSAGE(health_request, "health", MEMBER(health_request, refresh));
DEFINE_MESSAGE(health_reply, "ok", MEMBER_OF(health_reply, findings, FINDINGS_TYPE),
               MEMBER_OF(health_reply, health, HEALTH_SUMMARY_TYPE),
               MEMBERS_OF(health_reply, drain, DRAIN_ORDER_TYPE));
