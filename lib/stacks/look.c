#include "lib/stacks/look.h"

#include "lib/stacks/memory_budget.h"
#include "lib/stacks/names.h"
#include "lib/stacks/own_work.h"
#include "lib/stacks/unwind.h"
#include "lib/util/files.h"
#include "lib/util/process.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { LEAST_BUDGET = 2 << 20 };
/* A spinning rank also copies now and then, so the first count must be reached before the second.
 */
enum { SAMPLES_OF_COPYING = 8, SAMPLES_OF_OTHER_CODE = 2 };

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

static struct place place_of(const struct rank *rank, const struct capture *capture,
                             const struct stack *stack)
{
    struct place place = {.world = text_copy(rank->world)};
    if (capture->thread != capture->pid) {
        AUTO_FREE char *name = file_value("/proc/%d/comm", capture->thread);
        place.thread = text_printable(name);
    }
    place_from_stack(&place, stack);
    /* A busy process without an MPI is known to be outside MPI, even with no stack. */
    if (!stack->count && !(capture->is_busy && !capture->may_pause))
        place.trouble = text_copy(capture->trouble ? capture->trouble : "it cannot be unwound");
    if (stack->count && rank->has_mpi && !place.call && may_hide_call(capture, stack))
        place.trouble = text_copy("only a part of its stack can be read");
    return place;
}

static void add_thread(struct snapshot *snapshot, const struct rank *rank,
                       const struct capture *capture, const struct stack *stack)
{
    CLEANUP(place_clear) struct place place = place_of(rank, capture, stack);
    struct range number = {(uint32_t)rank->number, (uint32_t)rank->number};
    groups_add(&snapshot->groups, &place, &(struct ranges){&number, 1}, NULL);
    AUTO_JSON json_object *json =
        place.call || place.trouble ? record_write(&PLACE_TYPE, &place) : NULL;
    /* A process that is just starting or ending cannot be read either, but does not stay so. */
    AUTO_FREE char *mark = text_format("%d %d %s", rank->number, place.trouble ? rank->pid : 0,
                                       json ? object_line(json) : "");
    snapshot->signature += (int64_t)crc32(0, (const Bytef *)mark, (uInt)strlen(mark));
    snapshot->waiting &= place.call || place.trouble;
    snapshot->stopped |= capture->is_busy && capture->may_pause;
    if (capture->pause_seconds * 1e6 > (double)snapshot->pause_us)
        snapshot->pause_us = (int64_t)(capture->pause_seconds * 1e6);
    const char *module = own_work_inside_mpi(stack);
    if (module && !snapshot->own_work)
        snapshot->own_work = text_format("a rank runs code of %s inside its MPI call", module);
}

struct snapshot look_at_ranks(const struct ranks *ranks, enum threads which)
{
    struct snapshot snapshot = {.waiting = true, .sealed = ranks->sealed};
    EACH_IN (rank, ranks) {
        struct process process;
        snapshot.stopped |= process_read(rank->pid, &process) && strchr("Tt", process.state);
        world_sizes_note(&snapshot.sizes, rank->world, rank->world_size);
    }
    CLEANUP(look_clear) struct look look = look_at(ranks, which);
    const struct rank *rank = ranks->items;
    const struct stack *stack = look.stacks.items;
    EACH_IN (capture, &look.captures) {
        while (rank->pid != capture->pid)
            rank++;
        add_thread(&snapshot, rank, capture, stack++);
    }
    groups_finish(&snapshot.groups);
    return snapshot;
}

static bool has_own_thread(const struct ranks *ranks)
{
    CLEANUP(look_clear) struct look look = look_at(ranks, OTHER_THREADS);
    EACH_IN (stack, &look.stacks)
        if (!is_helper_thread(stack))
            return true;
    return false;
}

static bool keeps_copying(const struct ranks *ranks)
{
    AUTO_FREE struct rank *items = allocate(ranks->count * sizeof *items);
    AUTO_FREE int *misses = allocate(ranks->count * sizeof *misses);
    struct ranks suspects = {.items = items};
    EACH_IN (rank, ranks)
        items[suspects.count++] = *rank;
    for (int samples = 1; suspects.count; samples++) {
        CLEANUP(look_clear) struct look look = look_at(&suspects, MAIN_THREADS);
        suspects.count = 0;
        for (size_t i = 0; i < look.captures.count; i++) {
            bool runs = look.captures.items[i].register_count;
            misses[i] += !runs || !seems_to_copy(&look.stacks.items[i]);
            if (samples - misses[i] == SAMPLES_OF_COPYING)
                return true;
            if (misses[i] < SAMPLES_OF_OTHER_CODE) {
                misses[suspects.count] = misses[i];
                items[suspects.count++] = items[i];
            }
        }
    }
    return false;
}

void look_for_own_work(struct snapshot *snapshot, const struct ranks *ranks)
{
    if (!snapshot->own_work && has_own_thread(ranks))
        snapshot->own_work = text_copy("a rank has another thread, which may yet send");
    if (!snapshot->own_work && keeps_copying(ranks))
        snapshot->own_work = text_copy("a rank is copying data inside its MPI call");
}
