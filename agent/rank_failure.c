#include "agent/rank_failure.h"

#include "lib/stacks/memory_budget.h"
#include "lib/stacks/own_work.h"
#include "lib/stacks/unwind.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/verdict/deaths.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { UNWINDING_LIMIT_MS = 2000, REPORT_WAIT_MS = 500 };

struct evidence {
    pid_t pid;
    const struct question *notice;
};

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
                              .stack_size = evidence->notice->stack_size};
    memcpy(capture.registers, facts->registers, sizeof facts->registers);
    capture.stack_gap = facts->stack_start - capture.registers[STACK_POINTER];
    CLEANUP(stacks_clear)
    struct stacks stacks = unwind(&(struct captures){&capture, 1}, memory_budget());
    const struct frame *frame = own_innermost_frame(stacks.items);
    if (frame)
        dprintf(STDOUT_FILENO, "%s\n%s", frame->function ? frame->function : frame->module,
                frame->source ? frame->source : "");
    return 0;
}

/* Only one failure of a launch is told: the others follow from it, or repeat it. */
static bool is_first(const struct rank_records *records, const struct rank_record *rank)
{
    EACH_IN (other, records)
        if (other->state >= RANK_ABORTED && other->launcher_pid == rank->launcher_pid &&
            (rank->launcher_pid || text_equal(other->path, rank->path)))
            return false;
    return true;
}

void rank_failure_report(struct agent *agent, pid_t pid, const struct question *notice)
{
    const struct failure_facts *facts = &notice->header.failure;
    struct rank_record *rank = records_find(&agent->records, pid);
    bool has_crashed = notice->header.kind == NOTICE_CRASH;
    /* Some programs end with MPI_Abort(0) on purpose. */
    if (!rank || rank->is_child || rank->state >= RANK_ABORTED || (!has_crashed && !facts->code))
        return;
    bool is_news = is_first(&agent->records, rank);
    rank->state = has_crashed ? RANK_CRASHED : RANK_ABORTED;
    if (!is_news)
        return;

    AUTO_FREE char *place = NULL;
    child_run(
        &(struct child_work){.function = print_place, .argument = &(struct evidence){pid, notice}},
        deadline_in(UNWINDING_LIMIT_MS), &place);
    char *source = place;
    strsep(&source, "\n");
    AUTO_FREE char *address =
        facts->is_fault ? text_format("%#llx", (unsigned long long)facts->address) : NULL;
    struct rank_failure failure = {.node = agent->orders.node,
                                   .program = rank->number < 0 ? rank->name : NULL,
                                   .rank = larger(rank->number, 0),
                                   .signal = has_crashed ? facts->code : 0,
                                   .code = has_crashed ? 0 : facts->code,
                                   .address = address,
                                   .function = *place ? place : NULL,
                                   .source = text_empty(source) ? NULL : source,
                                   .is_task = rank->facts.launcher == LAUNCHER_SRUN};
    if (srun_send(&agent->orders.srun, rank_failure_write(&failure), REPORT_WAIT_MS))
        return;
    AUTO_FINDINGS struct findings findings = {0};
    deaths_describe(&failure, false, &findings);
    outlet_deliver(&agent->outlet, &findings);
}
