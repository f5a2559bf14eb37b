#include "lib/messages/to_srun.h"

const struct type TRAITS_TYPE = RECORD(traits, MEMBER(traits, builds), MEMBER(traits, addresses));

DEFINE_MESSAGE(node_report, NODE_REPORT, MEMBER(node_report, node),
               MEMBER_OF(node_report, findings, FINDINGS_TYPE),
               MEMBER_OF(node_report, changes, CHANGES_TYPE), MEMBER(node_report, refused),
               MEMBER(node_report, launches), MEMBER(node_report, timed_out),
               MEMBER(node_report, has_probe), MEMBER(node_report, at_init),
               MEMBER(node_report, node_count), MEMBER(node_report, node_list),
               MEMBER(node_report, hostid), MEMBER(node_report, step), MEMBER(node_report, program),
               MEMBER(node_report, mpi), MEMBER_OF(node_report, traits, TRAITS_TYPE));

DEFINE_MESSAGE(later_findings, LATER_FINDINGS, MEMBER(later_findings, node),
               MEMBER_OF(later_findings, findings, FINDINGS_TYPE));

DEFINE_MESSAGE(watch_report, WATCH_REPORT, MEMBER(watch_report, node), MEMBER(watch_report, step),
               MEMBER(watch_report, by_srun), MEMBER_OF(watch_report, groups, STACK_GROUPS_TYPE),
               MEMBER(watch_report, still), MEMBER(watch_report, doubt),
               MEMBER_OF(watch_report, sizes, WORLD_SIZES_TYPE), MEMBER(watch_report, waits),
               MEMBER(watch_report, may_have_thread), MEMBER(watch_report, is_moving),
               MEMBER(watch_report, has_stopped), MEMBER(watch_report, done));

DEFINE_MESSAGE(watch_reply, "ok", MEMBER(watch_reply, others_move),
               MEMBER(watch_reply, ends_launch));

DEFINE_MESSAGE(rank_failure, RANK_FAILURE, MEMBER(rank_failure, node), MEMBER(rank_failure, rank),
               MEMBER(rank_failure, program), MEMBER(rank_failure, is_task),
               MEMBER(rank_failure, signal), MEMBER(rank_failure, code),
               MEMBER(rank_failure, failed_call), MEMBER(rank_failure, address),
               MEMBER(rank_failure, function), MEMBER(rank_failure, source),
               MEMBER(rank_failure, has_exited), MEMBER(rank_failure, left_others),
               MEMBER(rank_failure, is_launcher), MEMBER(rank_failure, waiting),
               MEMBER(rank_failure, survivors), MEMBER(rank_failure, outputs));

static const struct type DEATH_TYPE =
    OPTIONAL_RECORD(death, MEMBER(death, rank), MEMBER(death, signal), MEMBER(death, status),
                    MEMBER(death, dumped_core));
static const struct type MEMORY_KILL_TYPE =
    OPTIONAL_RECORD(memory_kill, MEMBER(memory_kill, limit), MEMBER(memory_kill, peak),
                    MEMBER(memory_kill, kills_all));

DEFINE_MESSAGE(task_ends, TASK_ENDS, MEMBERS_OF(task_ends, watch, watch_report_type),
               MEMBER_OF(task_ends, first, DEATH_TYPE), MEMBER_OF(task_ends, crash, DEATH_TYPE),
               MEMBER_OF(task_ends, exit, DEATH_TYPE), MEMBER(task_ends, outputs),
               MEMBER_OF(task_ends, memory, MEMORY_KILL_TYPE),
               MEMBER_OF(task_ends, events, FABRIC_EVENTS_TYPE), MEMBER(task_ends, outlived),
               MEMBER(task_ends, together), MEMBER(task_ends, tasks_remain),
               MEMBER(task_ends, launches), MEMBER(task_ends, is_batch));
