#include "agent/rank_failure.h"

#include "lib/delivery/to_history.h"
#include "lib/stacks/look.h"
#include "lib/stacks/memory_budget.h"
#include "lib/stacks/names.h"
#include "lib/stacks/own_work.h"
#include "lib/stacks/table.h"
#include "lib/stacks/unwind.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/process.h"
#include "lib/verdict/deaths.h"
#include "lib/waits/record_reader.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { UNWINDING_LIMIT_MS = 2000, REPORT_WAIT_MS = 500, SURVIVOR_LINES = 3 };

#define VICTIM "victim"

struct evidence {
    pid_t pid;
    const struct question *notice;
    struct ranks survivors;
};

/* They add something only if they are not where the crash is. */
static void print_survivors(const struct ranks *survivors, const struct frame *crash)
{
    CLEANUP(snapshot_clear) struct snapshot snapshot = look_at_ranks(survivors, MAIN_THREADS);
    AUTO_GROUPS struct stack_groups elsewhere = {0};
    EACH_IN (group, &snapshot.groups) {
        const struct place *place = &group->place;
        if (!place->trouble &&
            (place->call || (crash && place->frames.count &&
                             !text_equal(place->frames.items->function, crash->function))))
            groups_add(&elsewhere, place, &group->ranks, NULL);
    }
    AUTO_STRINGS struct strings table = groups_table(&elsewhere, SURVIVOR_LINES, 1);
    EACH_STRING (line, &table)
        dprintf(STDOUT_FILENO, "\nmeanwhile, %s", *line);
}

/* Open MPI 6 ends a rank from there when a peer has died, whatever call it is in. */
static bool is_in_transport(const struct stack *stack)
{
    const struct stack *native = stack->native ? stack->native : stack;
    for (size_t i = 0; i < native->count; i++)
        if (text_equal(native->items[i]->function, "opal_progress"))
            return true;
    return false;
}

/* In a child, as it reads the user's files, and debug information takes memory. */
static int print_place(void *argument)
{
    const struct evidence *evidence = argument;
    const struct failure_facts *facts = &evidence->notice->header.failure;
    AUTO_FREE char *memory = text_format("/proc/%d/mem", evidence->pid);
    struct capture capture = {.pid = evidence->pid,
                              .thread = evidence->pid,
                              .memory = open(memory, O_RDONLY | O_CLOEXEC),
                              .register_count = FAILURE_REGISTERS,
                              .pc = facts->registers[FAILURE_REGISTERS - 1],
                              .stack = evidence->notice->stack,
                              .stack_size = evidence->notice->stack_size,
                              .has_failed = true};
    memcpy(capture.registers, facts->registers, sizeof facts->registers);
    capture.stack_gap = facts->stack_start - capture.registers[STACK_POINTER];
    CLEANUP(stacks_clear)
    struct stacks stacks = unwind(&(struct captures){&capture, 1}, memory_budget());
    if (evidence->notice->header.kind == NOTICE_FATAL_ERROR && is_in_transport(stacks.items))
        return dprintf(STDOUT_FILENO, VICTIM) < 0;
    const struct frame *frame = own_innermost_frame(stacks.items);
    const char *name = frame && frame->function ? frame->function : frame ? frame->module : "";
    CLEANUP(place_clear) struct place place = {0};
    place_from_stack(&place, stacks.items);
    dprintf(STDOUT_FILENO, "%s\n%s\n%s", place.call ? place.call : "", name,
            frame && frame->source ? frame->source : "");
    if (evidence->survivors.count)
        print_survivors(&evidence->survivors, frame);
    return 0;
}

static bool share_launch(const struct rank_record *rank, const struct rank_record *other)
{
    return other->launcher_pid == rank->launcher_pid &&
           (rank->launcher_pid || text_equal(other->path, rank->path));
}

/* Only one failure of a launch is told: the others follow from it, or repeat it. */
static bool is_first(const struct rank_records *records, const struct rank_record *rank, bool exits)
{
    EACH_IN (other, records)
        if ((other->state >= RANK_ABORTED || (exits && other->has_exited)) &&
            share_launch(rank, other))
            return false;
    return true;
}

static struct ranks survivors_of(const struct rank_records *records, const struct rank_record *rank)
{
    struct ranks survivors = {0};
    EACH_IN (other, records)
        if (other != rank && other->number >= 0 && !other->is_child && rank->size > 1 &&
            share_launch(rank, other) && record_is_alive(other))
            *APPEND(&survivors) = (struct rank){other->number, other->size,    text_copy(""),
                                                other->pid,    other->started, .has_mpi = true};
    return survivors;
}

static struct rank_failure failure_of(const struct agent *agent, const struct rank_record *rank)
{
    struct rank_failure failure = {.node = text_copy(agent->orders.node),
                                   .program = rank->number < 0 ? text_copy(rank->name) : NULL,
                                   .rank = larger(rank->number, 0),
                                   .is_task = rank->facts.launcher == LAUNCHER_SRUN,
                                   .outputs = outputs_of(rank->pid)};
    AUTO_STRINGS struct strings of_launcher =
        rank->launcher_pid ? outputs_of(rank->launcher_pid) : (struct strings){0};
    EACH_STRING (path, &of_launcher)
        strings_add_once(&failure.outputs, *path);
    return failure;
}

static void pass_on(struct agent *agent, const struct rank_failure *failure)
{
    AUTO_FINDINGS struct findings findings = {0};
    if (failure->signal && !failure->is_task)
        history_tell_crash(&agent->outlet.report, failure->rank, failure->signal);
    if (agent->script_listener >= 0) {
        script_take_failure(&agent->script, failure);
        return;
    }
    if (!failure->has_exited && !failure->waiting)
        deaths_describe(failure, false, &findings);
    /* srun may be on a host that keeps no history, and answers by killing the step. */
    history_tell_findings(&agent->outlet.report, &findings);
    if (!srun_send(&agent->orders.srun, rank_failure_write(failure), REPORT_WAIT_MS) &&
        findings.count)
        outlet_deliver(&agent->outlet, &findings);
}

/* False for a rank that only suffers from another's failure. */
static bool add_place(struct rank_failure *failure, struct evidence *evidence)
{
    AUTO_FREE char *text = NULL;
    child_run(&(struct child_work){.function = print_place, .argument = evidence},
              deadline_in(UNWINDING_LIMIT_MS), &text);
    if (text_equal(text, VICTIM))
        return false;
    char *rest = text;
    const char *call = strsep(&rest, "\n");
    const char *function = strsep(&rest, "\n");
    const char *source = strsep(&rest, "\n");
    /* C++ adds the parameters. Without a line, MPI_Abort's caller is mostly a mere wrapper. */
    if (!text_empty(function) && (failure->signal || !text_empty(source)))
        failure->function = text_format("%.*s", (int)(1 + strcspn(function + 1, "(")), function);
    failure->source = text_empty(source) ? NULL : text_copy(source);
    failure->survivors = strings_split(rest, "\n");
    if (evidence->notice->header.kind == NOTICE_FATAL_ERROR &&
        !(failure->failed_call = record_failed_call(evidence->pid)))
        failure->failed_call = text_copy(text_starts(call, "MPI_") ? call : "an MPI call");
    return true;
}

static void report_launchers_exit(struct agent *agent, pid_t pid, int status)
{
    struct process process = {0};
    AUTO_FREE char *path = process_program(pid);
    bool is_mpirun = path && is_mpirun_name(path_base(path));
    /* The plugin's srun gives its own verdict, and the srun of an mpirun needs none. */
    bool is_srun = agent->run.socket && text_ends(path, "/srun") && process_read(pid, &process) &&
                   !is_launcher_process(process.parent);
    if ((!is_mpirun && !is_srun) || (agent->script_listener < 0 && !agent->run.socket))
        return;
    AUTO_STRINGS struct strings outputs = outputs_of(pid);
    pass_on(agent, &(struct rank_failure){.node = agent->orders.node,
                                          .program = is_srun ? "srun" : "mpirun",
                                          .code = status,
                                          .has_exited = true,
                                          .is_launcher = true,
                                          .outputs = outputs});
}

void rank_failure_report(struct agent *agent, pid_t pid, const struct question *notice)
{
    const struct failure_facts *facts = &notice->header.failure;
    struct rank_record *rank = records_find(&agent->records, pid);
    bool has_crashed = notice->header.kind == NOTICE_CRASH;
    bool exits = notice->header.kind == NOTICE_EXIT;
    if (!rank && exits)
        report_launchers_exit(agent, pid, facts->code);
    /* Some programs end with MPI_Abort(0) on purpose. */
    if (!rank || rank->is_child || rank->state >= RANK_ABORTED ||
        (notice->header.kind == NOTICE_ABORT && !facts->code))
        return;
    bool is_news = is_first(&agent->records, rank, exits);
    rank->has_exited = exits;
    if (!exits)
        rank->state = has_crashed ? RANK_CRASHED : RANK_ABORTED;
    if (!is_news)
        return;

    CLEANUP(rank_failure_clear) struct rank_failure failure = failure_of(agent, rank);
    failure.signal = has_crashed ? facts->code : 0;
    failure.code = has_crashed ? 0 : facts->code;
    failure.has_exited = exits;
    failure.left_others = rank->size > 1 && rank->state != RANK_FINALISED;
    if (facts->is_fault)
        failure.address = text_format("%#llx", (unsigned long long)facts->address);
    AUTO_RANKS struct ranks survivors =
        has_crashed ? survivors_of(&agent->records, rank) : (struct ranks){0};
    if (exits || add_place(&failure, &(struct evidence){pid, notice, survivors}))
        pass_on(agent, &failure);
}

void rank_failure_report_waiting(struct agent *agent, const struct rank_record *first,
                                 const struct ranges *ranks)
{
    CLEANUP(rank_failure_clear) struct rank_failure failure = failure_of(agent, first);
    failure.waiting = ranges_format(ranks);
    pass_on(agent, &failure);
}
