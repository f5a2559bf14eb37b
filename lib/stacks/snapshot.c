#include "lib/stacks/snapshot.h"

#include "lib/stacks/groups.h"
#include "lib/stacks/memory_budget.h"
#include "lib/stacks/names.h"
#include "lib/stacks/own_work.h"
#include "lib/stacks/unwind.h"
#include "lib/util/files.h"
#include "lib/util/process.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const double BUSY_SHARE = 0.05;

enum { LEAST_BUDGET = 2 << 20 };

/* Some threads of some ranks, each with its stack. */
struct look {
    struct captures captures;
    struct stacks stacks;
};

static struct look look_at(const struct ranks *ranks, enum threads which)
{
    struct look look = {0};
    int64_t budget = memory_budget();
    EACH_IN (rank, ranks) {
        AUTO_PIDS struct pids threads =
            which == MAIN_THREADS ? (struct pids){0} : process_threads(rank->pid);
        struct capture capture = {.pid = rank->pid,
                                  .thread = rank->pid,
                                  .memory = -1,
                                  .may_pause = rank->has_mpi || rank->is_static};
        if (which != OTHER_THREADS)
            *APPEND(&look.captures) = capture;
        EACH_IN (thread, &threads) {
            capture.thread = *thread;
            if (*thread != rank->pid && thread_read(rank->pid, *thread, &(struct process){0}))
                *APPEND(&look.captures) = capture;
        }
    }
    if (budget >= LEAST_BUDGET)
        captures_take(&look.captures);
    else
        EACH_IN (capture, &look.captures)
            capture->trouble = "the job has too little memory left for reading stacks";
    look.stacks = unwind(&look.captures, budget);
    return look;
}

static void look_clear(struct look *look)
{
    captures_clear(&look->captures);
    stacks_clear(&look->stacks);
}

/* A blocked thread shows too few registers for some code, and an MPI call may lie further out. */
static bool may_hide_call(const struct capture *capture, const struct stack *stack)
{
    EACH_IN (frame, stack)
        if ((*frame)->in_program || (*frame)->in_mpi)
            return false;
    return !capture->register_count && capture->thread == capture->pid;
}

static json_object *place_of(const struct rank *rank, const struct capture *capture,
                             const struct stack *stack)
{
    json_object *place = json_object_new_object();
    put_text(place, "world", rank->world);
    if (capture->thread != capture->pid) {
        AUTO_FREE char *name = file_value("/proc/%d/comm", capture->thread);
        AUTO_FREE char *printable = text_printable(name);
        put_text(place, "thread", printable);
    }
    if (stack->count || (capture->is_busy && !capture->may_pause))
        put_place(place, stack);
    else
        put_text(place, "trouble", capture->trouble ? capture->trouble : "it cannot be unwound");
    if (stack->count && rank->has_mpi && !field(place, "call") && may_hide_call(capture, stack))
        put_text(place, "trouble", "only a part of its stack can be read");
    return place;
}

static void add_exited(struct stack_groups *groups, const struct ranks *ranks, const char *world,
                       const struct ranges *expected)
{
    AUTO_JSON json_object *place = json_object_new_object();
    put_text(place, "world", world);
    if (ranks->sealed)
        put_text(place, "trouble",
                 "its program is execute-only or privileged, or has erased its environment");
    else
        put_flag(place, "exited", true);
    EACH_IN (range, expected)
        for (uint32_t number = range->first; number <= range->last; number++) {
            bool present = false;
            EACH_IN (rank, ranks)
                present |= rank->number == (int)number;
            AUTO_FREE char *text = text_format("%u", number);
            if (!present)
                groups_add(groups, place, text, "");
        }
}

static void note_own_work(json_object *snapshot, const struct stack *stack)
{
    const char *module = own_work_inside_mpi(stack);
    AUTO_FREE char *doubt =
        module ? text_format("a rank runs code of %s inside its MPI call", module) : NULL;
    put_text(snapshot, "own_work", doubt);
}

json_object *snapshot_take(const struct ranks *ranks, enum threads which, const char *world,
                           const struct ranges *expected)
{
    json_object *snapshot = json_object_new_object();
    AUTO_GROUPS struct stack_groups groups = {0};
    bool stopped = false;
    bool waiting = true;
    double pause = 0;
    uLong signature = 0;
    EACH_IN (rank, ranks) {
        struct process process;
        stopped |= process_read(rank->pid, &process) && strchr("Tt", process.state);
        groups_note_size(&groups, rank->world, rank->world_size);
    }
    CLEANUP(look_clear) struct look look = look_at(ranks, which);
    const struct rank *rank = ranks->items;
    const struct stack *stack = look.stacks.items;
    EACH_IN (capture, &look.captures) {
        rank += rank->pid != capture->pid;
        AUTO_JSON json_object *place = place_of(rank, capture, stack);
        AUTO_FREE char *number = text_format("%d", rank->number);
        AUTO_FREE char *mark =
            text_format("%s %s", number, field(place, "call") ? object_line(place) : "");
        groups_add(&groups, place, number, "");
        signature += crc32(0, (const Bytef *)mark, (uInt)strlen(mark));
        waiting &= field(place, "call") || field(place, "trouble");
        stopped |= capture->is_busy && capture->may_pause;
        pause = capture->pause_seconds > pause ? capture->pause_seconds : pause;
        note_own_work(snapshot, stack++);
    }
    add_exited(&groups, ranks, world, expected);
    groups_finish(&groups);
    put_groups(snapshot, &groups);
    put(snapshot, "sizes", json_object_get(groups.sizes));
    put_number(snapshot, "pause_us", (int64_t)(pause * 1e6));
    put_flag(snapshot, "waiting", waiting);
    put_flag(snapshot, "stopped", stopped);
    put_number(snapshot, "sealed", ranks->sealed);
    put_number(snapshot, "signature", (int64_t)signature);
    return snapshot;
}

void snapshot_add_other_threads(json_object *snapshot, const struct ranks *ranks)
{
    CLEANUP(look_clear) struct look look = look_at(ranks, OTHER_THREADS);
    EACH_IN (stack, &look.stacks)
        if (!is_helper_thread(stack))
            put_text(snapshot, "own_work", "a rank has another thread, which may yet send");
}

static bool differs(json_object *before, json_object *after, const char *key)
{
    return !json_object_equal(field(before, key), field(after, key));
}

bool snapshot_has_moved(json_object *before, json_object *after)
{
    return !before || field_flag(before, "stopped") || field_flag(after, "stopped") ||
           differs(before, after, "signature") || differs(before, after, "traffic");
}

const char *snapshot_doubt(json_object *before, json_object *after, double seconds)
{
    if (field_text(after, "blind"))
        return field_text(after, "blind");
    /* A thread may have sent and ended since. */
    if (field_text(after, "own_work") || field_text(before, "own_work"))
        return field_text(field(after, "own_work") ? after : before, "own_work");
    if (field_count(after, "sealed"))
        return "some processes of the job cannot be looked into";
    if (differs(before, after, "adapters"))
        return "there is RDMA traffic on their nodes, which may be theirs";
    if (field_real(after, "helpers", 0) - field_real(before, "helpers", 0) > BUSY_SHARE * seconds)
        return "other threads of theirs are running";
    return NULL;
}
