#include "lib/hangs/hang.h"

#include "lib/report/ids.h"
#include "lib/stacks/table.h"

#include <string.h>

#define KEY_REMEDY                                                                                 \
    "For MPICH 4.2.0 and 4.2.1, use srun --mpi-diag and leave PMIX_MCA_gds unset; or use MPICH "   \
    "4.2.3"

/* A rank in any other call may be polling or working. */
static const char *const WAITING_CALLS[] = {
    "MPI_Send,MPI_Ssend,MPI_Rsend,MPI_Recv,MPI_Mrecv,MPI_Sendrecv,MPI_Sendrecv_replace",
    "MPI_Wait,MPI_Waitall,MPI_Waitany,MPI_Waitsome,MPI_Probe,MPI_Mprobe,MPI_Buffer_detach",
    "MPI_Barrier,MPI_Bcast,MPI_Gather,MPI_Gatherv,MPI_Scatter,MPI_Scatterv",
    "MPI_Allgather,MPI_Allgatherv,MPI_Alltoall,MPI_Alltoallv,MPI_Alltoallw",
    "MPI_Reduce,MPI_Allreduce,MPI_Reduce_scatter,MPI_Reduce_scatter_block,MPI_Scan,MPI_Exscan",
    "MPI_Neighbor_allgather,MPI_Neighbor_allgatherv",
    "MPI_Neighbor_alltoall,MPI_Neighbor_alltoallv,MPI_Neighbor_alltoallw",
    "MPI_Comm_dup,MPI_Comm_dup_with_info,MPI_Comm_split,MPI_Comm_split_type",
    "MPI_Comm_create,MPI_Comm_create_group,MPI_Comm_create_from_group",
    "MPI_Comm_free,MPI_Comm_disconnect",
    "MPI_Intercomm_create,MPI_Intercomm_create_from_groups,MPI_Intercomm_merge",
    "MPI_Cart_create,MPI_Cart_sub,MPI_Graph_create",
    "MPI_Dist_graph_create,MPI_Dist_graph_create_adjacent",
    "MPI_Win_create,MPI_Win_create_dynamic,MPI_Win_allocate,MPI_Win_allocate_shared,MPI_Win_free",
    "MPI_Win_fence,MPI_Win_start,MPI_Win_complete,MPI_Win_wait",
    "MPI_Win_lock,MPI_Win_lock_all,MPI_Win_unlock,MPI_Win_unlock_all",
    "MPI_Win_flush,MPI_Win_flush_all,MPI_Win_flush_local,MPI_Win_flush_local_all",
    "MPI_Init,MPI_Init_thread,MPI_Finalize,MPI_Session_init,MPI_Session_finalize,MPI_Abort",
    "PMIx_Get,PMIx_Fence",
};

struct census {
    uint64_t inside, starting, asking, polling, external, outside, unread, unseen, exited;
    const char *trouble;
};

static bool is_waiting_call(const char *call)
{
    /* The suffix marks a call's variant for large counts. */
    AUTO_FREE char *plain =
        text_format("%.*s", (int)strlen(call) - (text_ends(call, "_c") ? 2 : 0), call);
    for (size_t i = 0; i < COUNT_OF(WAITING_CALLS); i++)
        if (list_has(WAITING_CALLS[i], plain))
            return true;
    return text_equal(call, UNNAMED_MPI_CALL);
}

static bool waits_for_key(const struct stack_group *group)
{
    return text_equal(group->place.call, "PMIx_Get") || text_equal(group->place.waits, "PMIx_Get");
}

static struct census take_census(const struct stack_groups *groups)
{
    struct census census = {0};
    EACH_IN (group, groups) {
        const char *call = group->place.call;
        uint64_t size = ranges_size(&group->ranks);
        if (group->place.trouble) {
            census.trouble = group->place.trouble;
            census.unread += size;
            census.unseen += group->nodes.count ? 0 : size;
        } else if (!call) {
            *(group->place.exited ? &census.exited : &census.outside) += size;
        } else {
            census.inside += size;
        }
        if (list_has("MPI_Init,MPI_Init_thread,PMIx_Fence", call))
            census.starting += size;
        if (waits_for_key(group))
            census.asking += size;
        if (text_starts(call, "MPI_File_") || text_starts(call, "MPI_Comm_spawn") ||
            list_has("MPI_Comm_accept,MPI_Comm_connect,MPI_Comm_join,MPI_Lookup_name", call))
            census.external += size;
        if (call && !is_waiting_call(call))
            census.polling += size;
    }
    return census;
}

void finding_show_groups(struct finding *finding, const struct stack_groups *groups)
{
    AUTO_STRINGS struct strings table = groups_table(groups, EVIDENCE_LIMIT, 1);
    bool placed = finding->nodes.count > 0;
    finding->has_table = true;
    EACH_STRING (line, &table)
        finding_evidence(finding, "%s", *line);
    EACH_IN (group, groups) {
        if (!placed)
            finding_add_nodes(finding, &group->nodes);
        if (group->awaited)
            ranges_merge(&finding->ranks, &group->ranks);
    }
}

/* Ranks that have yet to call MPI_Init may only be slow; those that exited never will. */
static struct finding *report_fence(const struct stack_groups *groups, struct census census,
                                    int seconds, struct findings *findings)
{
    struct finding *finding = finding_add(
        findings, ID_FENCE_TIMEOUT, census.exited ? SEVERITY_ERROR : SEVERITY_WARNING,
        "ranks here have not entered MPI_Init, where the others have waited for %d s", seconds);
    finding_remedy(finding, "See what keeps them: a slow file system, a script, or an early exit");
    EACH_IN (group, groups)
        if (!group->place.call && !group->place.trouble)
            finding_add_nodes(finding, &group->nodes);
    return finding;
}

static const char *doubt_in(struct census census)
{
    if (census.unread)
        return "some ranks cannot be found or read";
    if (census.external)
        return "some ranks wait for a file system or for another program";
    if (census.polling)
        return "some ranks are in calls that are not known to wait";
    return census.inside + census.exited < 2 ? "a lone rank sends nothing that could be seen"
                                             : NULL;
}

/* A rank that is at work elsewhere, or on a host that is not seen, may yet end the job in its own
 * way. */
static bool is_proven(const struct hang_signs *signs, struct census census)
{
    return signs->diagnosis.stuck.count && !census.outside && !census.unseen && !census.external &&
           !(signs->diagnosis.threads_may_call && signs->may_have_thread);
}

void finding_set_reason(struct finding *finding, const char *reason)
{
    finding->reason = text_copy(reason);
    if (finding->severity == SEVERITY_ERROR &&
        list_has(REASON_CYCLE "," REASON_TAGS "," REASON_COLLECTIVES, reason))
        finding->blame = BLAME_PROGRAM;
}

static struct finding *give_reason(struct finding *finding, const struct diagnosis *diagnosis)
{
    finding_set_reason(finding, diagnosis->reason);
    AUTO_FREE char *sentence = diagnosis->sentence ? text_printable(diagnosis->sentence) : NULL;
    if (sentence)
        text_append(&finding->summary, ": %s", sentence);
    return finding;
}

void hang_judge(const struct stack_groups *groups, int seconds, const struct hang_signs *signs,
                struct findings *findings)
{
    struct census census = take_census(groups);
    const struct diagnosis *diagnosis = &signs->diagnosis;
    struct finding *finding = NULL;
    const char *doubt = is_proven(signs, census) ? NULL
                        : signs->doubt           ? signs->doubt
                                                 : doubt_in(census);
    bool has_straggler = text_equal(diagnosis->reason, REASON_STRAGGLER);
    if (!census.inside) {
        if (census.unread && !census.outside)
            finding_add(findings, ID_STACKS_UNREAD, SEVERITY_WARNING,
                        "the ranks cannot be watched: %s", census.trouble);
    } else if (census.starting == census.inside && !census.asking &&
               (census.outside || census.exited)) {
        finding = report_fence(groups, census, seconds, findings);
    } else if (census.outside || has_straggler) {
        if (has_straggler || diagnosis->stuck.count)
            finding = finding_add(findings, ID_POSSIBLE_HANG, SEVERITY_WARNING,
                                  "no MPI call has ended for %d s", seconds);
    } else if (census.asking) {
        finding =
            finding_add(findings, ID_PMI_KEY_HANG, doubt ? SEVERITY_WARNING : SEVERITY_ERROR,
                        "ranks have waited %d s for a PMIx key that nobody publishes", seconds);
        finding_remedy(finding, KEY_REMEDY);
    } else if (doubt) {
        finding = finding_add(findings, ID_POSSIBLE_HANG, SEVERITY_WARNING,
                              "no progress seen for %d s, but %s", seconds, doubt);
    } else {
        finding = finding_add(findings, ID_HANG, SEVERITY_ERROR, "no progress for %d s", seconds);
    }
    if (finding)
        finding_show_groups(give_reason(finding, diagnosis), groups);
}

void hang_suspect(const struct stack_groups *groups, const struct diagnosis *diagnosis,
                  struct findings *findings)
{
    struct finding *finding = NULL;
    if (diagnosis->stuck.count)
        give_reason(finding_add(findings, ID_POSSIBLE_HANG, SEVERITY_WARNING,
                                "if the ranks stay where they are, this is a deadlock"),
                    diagnosis);
    EACH_IN (group, groups) {
        if (!waits_for_key(group) || group->place.thread)
            continue;
        if (!finding)
            finding = finding_add(findings, ID_PMI_KEY_HANG, SEVERITY_WARNING,
                                  "ranks are waiting for a PMIx key; if they stay there, nobody "
                                  "publishes it");
        finding_remedy(finding, KEY_REMEDY);
        finding_add_nodes(finding, &group->nodes);
    }
}

bool hang_was_reported(const struct strings *reported)
{
    return strings_contain(reported, ID_HANG " 0");
}

bool hang_is_news(struct strings *reported, const struct findings *found)
{
    bool straggles = found->count && text_equal(found->items->reason, REASON_STRAGGLER);
    AUTO_FREE char *kind =
        found->count ? text_format("%s %d", straggles ? REASON_STRAGGLER : found->items->id,
                                   found->items->severity)
                     : NULL;
    if (!kind || strings_contain(reported, kind) || hang_was_reported(reported))
        return false;
    strings_add(reported, kind);
    return true;
}
