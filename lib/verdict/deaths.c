#include "lib/verdict/deaths.h"

#include "lib/report/ids.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20 };

#define UNHANDLED "The program does not handle it; was it sent by --signal, scancel or a timer?"

static const struct fatal_signal {
    int number;
    const char *name, *id, *remedy;
} fatal_signals[] = {
    {SIGSEGV, "SIGSEGV", ID_APP_SEGFAULT,
     "Rebuild with -g and bounds checks; for Fortran, try ulimit -s unlimited first"},
    {SIGILL, "SIGILL", ID_ILLEGAL_INSTRUCTION, "Build for the oldest processor in the partition"},
    {SIGBUS, "SIGBUS", ID_RANK_KILLED,
     "Is /dev/shm full, or was the program rebuilt while it ran?"},
    {SIGFPE, "SIGFPE", ID_RANK_KILLED, "Look for a division by zero; rebuild with -g"},
    {SIGABRT, "SIGABRT", ID_RANK_KILLED, "Its last words should say why"},
    {SIGXCPU, "SIGXCPU", ID_RANK_KILLED, "Raise ulimit -t"},
    {SIGXFSZ, "SIGXFSZ", ID_RANK_KILLED, "Raise ulimit -f"},
    {SIGSYS, "SIGSYS", ID_RANK_KILLED, "A seccomp filter forbids one of its system calls"},
    {SIGTRAP, "SIGTRAP", ID_RANK_KILLED, "Run it in a debugger"},
    {SIGPIPE, "SIGPIPE", ID_RANK_KILLED, "It wrote to a pipe or socket whose reader had gone"},
    {SIGHUP, "SIGHUP", ID_RANK_KILLED, UNHANDLED},
    {SIGALRM, "SIGALRM", ID_RANK_KILLED, UNHANDLED},
    {SIGVTALRM, "SIGVTALRM", ID_RANK_KILLED, UNHANDLED},
    {SIGPROF, "SIGPROF", ID_RANK_KILLED, UNHANDLED},
    {SIGUSR1, "SIGUSR1", ID_RANK_KILLED, UNHANDLED},
    {SIGUSR2, "SIGUSR2", ID_RANK_KILLED, UNHANDLED},
    {SIGKILL, "SIGKILL", ID_RANK_KILLED,
     "Someone killed it, or the whole node ran out of memory; the kernel's log would tell"},
};

bool deaths_note(struct deaths *deaths, const struct task_ends *ends)
{
    if (text_empty(ends->watch.node) || (!ends->first.present && !ends->memory.present))
        return false;
    size_t place = name_index_place(&deaths->index, ends->watch.node, deaths->count);
    struct task_ends *kept = place < deaths->count ? &deaths->items[place] : APPEND(deaths);
    task_ends_clear(kept);
    record_copy(&task_ends_type, kept, ends);
    if (!deaths->has_crash && ends->crash.present) {
        deaths->has_crash = true;
        deaths->first_crash = place;
    }
    return true;
}

void deaths_note_witnessed(struct deaths *deaths, const struct rank_failure *failure)
{
    const struct rank_failure *earlier = &deaths->witnessed;
    /* A rank that leaves quietly may have done no harm. */
    bool is_graver = earlier->has_exited && !failure->has_exited;
    if ((earlier->node && !is_graver) || text_empty(failure->node))
        return;
    rank_failure_clear(&deaths->witnessed);
    record_copy(&rank_failure_type, &deaths->witnessed, failure);
    deaths->witnessed_first = deaths->count == 0;
}

void deaths_note_step_went_on(struct deaths *deaths)
{
    deaths->first_was_outlived |= deaths->count == 1;
}

static void report_memory(const struct task_ends *ends, struct findings *findings)
{
    uint32_t rank = (uint32_t)ends->first.rank;
    long long limit = ends->memory.limit / MIB;
    long long peak = (ends->memory.peak / (MIB / 2) + 1) / 2;
    bool knows_rank = ends->first.signal == SIGKILL && !ends->launches && !ends->memory.kills_all;
    AUTO_FREE char *who =
        knows_rank && !findings->count
            ? text_format("rank %u", rank)
            : text_copy(ends->is_batch ? "a process of the batch script" : "a process");
    AUTO_FREE char *figures = limit ? text_format("the limit is %lld MiB a node", limit)
                                    : text_copy("the node itself ran out");
    if (peak && !findings->count)
        text_append(&figures, ", and the peak was %lld MiB", peak);
    struct finding *finding = finding_add(findings, ID_OUT_OF_MEMORY, SEVERITY_ERROR,
                                          "%s was killed for lack of memory; %s", who, figures);
    if (limit)
        finding_remedy(finding, "Ask for more, such as --mem=%lldM, or run fewer ranks on a node",
                       2 * limit);
    else
        finding_remedy(finding, "Run fewer ranks on a node");
    finding_evidence(finding, "the step's cgroup counts an out-of-memory kill");
    if (knows_rank)
        ranges_add(&finding->ranks, rank, rank);
    findings_place(findings, ends->watch.node);
}

static const struct fatal_signal *fatal_signal(int number)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (fatal_signals[i].number == number)
            return &fatal_signals[i];
    return NULL;
}

static const char *remedy_for(const struct rank_failure *failure, const struct fatal_signal *fatal)
{
    if (failure->failed_call)
        return "The MPI's own message says what is wrong with the call";
    if (!fatal)
        return "The reason should be in its output, or in its own log files";
    if (failure->source && fatal->number == SIGSEGV)
        return "Check the indices and pointers on that line; for large local arrays, try ulimit -s "
               "unlimited";
    return failure->source && fatal->number == SIGFPE ? "Look for a division by zero there"
                                                      : fatal->remedy;
}

static struct finding *describe(const struct rank_failure *failure, bool is_first,
                                const char *how_known, struct findings *findings)
{
    const struct fatal_signal *fatal = fatal_signal(failure->signal);
    AUTO_FREE char *summary =
        failure->program ? text_copy(failure->program) : text_format("rank %d", failure->rank);
    if (fatal)
        text_append(&summary, " %s %s (%s)", is_first ? "was the first to die, of" : "died of",
                    fatal->name, strsignal(fatal->number));
    else if (failure->failed_call)
        text_append(&summary, " met a fatal error in %s%s", failure->failed_call,
                    failure->function ? "," : "");
    else if (failure->has_exited && failure->code)
        text_append(&summary, " exited with status %lld", (long long)failure->code);
    else if (failure->has_exited)
        text_append(&summary, " exited without calling MPI_Finalize");
    else
        text_append(&summary, " called MPI_Abort(%lld)", (long long)failure->code);
    if (failure->function)
        text_append(&summary, failure->source ? " in %s, %s" : " in %s", failure->function,
                    failure->source);
    struct finding *finding = finding_add(findings, fatal ? fatal->id : ID_APP_ABORT,
                                          SEVERITY_ERROR, "%s%s", summary, how_known);
    finding_remedy(finding, "%s", remedy_for(failure, fatal));
    if (failure->has_exited)
        finding->blame = BLAME_UNKNOWN;
    if (!failure->program)
        ranges_add(&finding->ranks, (uint32_t)failure->rank, (uint32_t)failure->rank);
    findings_place(findings, failure->node);
    return finding;
}

void deaths_describe(const struct rank_failure *failure, bool is_first, struct findings *findings)
{
    if (failure->signal && !fatal_signal(failure->signal))
        return;
    struct finding *finding = describe(failure, is_first, "", findings);
    finding->has_table = failure->survivors.count > 0;
    EACH_STRING (line, &failure->survivors)
        finding_evidence(finding, "%s", *line);
    if (failure->address && !finding->has_table)
        finding_evidence(finding, "the fault was at address %s", failure->address);
}

static void report_signal(const struct deaths *deaths, const struct task_ends *ends,
                          const struct death *death, struct findings *findings)
{
    const struct rank_failure *seen = &deaths->witnessed;
    if (ends->launches || !fatal_signal(death->signal))
        return;
    if (seen->node && seen->rank == death->rank && seen->signal == death->signal)
        deaths_describe(seen, true, findings);
    else
        describe(&(struct rank_failure){.node = ends->watch.node,
                                        .rank = death->rank,
                                        .signal = death->signal},
                 true, death->status ? ", as its exit status suggests" : "", findings);
}

/*
 * Slurm kills all the tasks at once, whether for scancel, Ctrl-C or MPI_Abort, and the nodes'
 * reports arrive in any order. So a killed rank is named only if other ranks were seen to outlive
 * it.
 */
static bool was_killed_alone(const struct deaths *deaths)
{
    const struct task_ends *first = deaths->items;
    return first->outlived || (!first->together && deaths->first_was_outlived);
}

/* A rank gets SIGPIPE when its peer has ended, whose own report may come later. */
static bool another_ended_itself(const struct deaths *deaths)
{
    EACH_IN (ends, deaths)
        if (ends->crash.present || ends->first.status)
            return true;
    return false;
}

/* A crash can reach srun late, behind its core dump; but an abort often follows another's exit. */
static void judge_signals(const struct deaths *deaths, struct findings *findings)
{
    const struct task_ends *first = deaths->items;
    const struct task_ends *crashed = &deaths->items[deaths->first_crash];
    int number = first->first.signal;
    /* Slurm answers a crash with SIGTERM too: under --kill-on-bad-exit, and from 26.05 for PMIx. */
    bool cancelled = number == SIGINT || (number == SIGTERM && !crashed->crash.dumped_core);
    bool is_cause = number == SIGKILL
                        ? was_killed_alone(deaths)
                        : !cancelled && !(number == SIGPIPE && another_ended_itself(deaths));
    if (is_cause)
        report_signal(deaths, first, &first->first, findings);
    if (!findings->count && deaths->has_crash && crashed->crash.signal != SIGABRT && !cancelled)
        report_signal(deaths, crashed, &crashed->crash, findings);
}

static void report_events(const struct task_ends *ends, struct findings *findings)
{
    if (ends->first.signal == SIGINT)
        return;
    EACH_IN (event, &ends->events)
        if (event->id && event->text)
            finding_remedy(finding_add(findings, event->id, SEVERITY_WARNING,
                                       "while the step ran, port %s", event->text),
                           "That may be why it failed; tell an administrator");
    findings_place(findings, ends->watch.node);
}

/* A script went on after its program's crash, and the task later died of something else. */
static bool was_survived(const struct deaths *deaths)
{
    const struct rank_failure *seen = &deaths->witnessed;
    EACH_IN (ends, deaths)
        if (seen->signal && ends->crash.present && ends->crash.rank == seen->rank &&
            ends->crash.signal != seen->signal)
            return true;
    return false;
}

/* Its peers then die of all sorts, but a crash is never a mere sequel. */
static bool exit_came_first(const struct deaths *deaths)
{
    return deaths->witnessed_first && deaths->witnessed.has_exited &&
           deaths->witnessed.left_others &&
           (!deaths->has_crash || deaths->items[deaths->first_crash].crash.signal == SIGABRT);
}

static void judge_exits(const struct deaths *deaths, struct findings *findings)
{
    const struct rank_failure *seen = &deaths->witnessed;
    int number = deaths->items->first.signal;
    if (deaths->items->launches ||
        ((number == SIGINT || number == SIGTERM) && !(seen->has_exited && seen->code)))
        return;
    if (seen->has_exited && deaths->witnessed_first) {
        deaths_describe(seen, true, findings);
        return;
    }
    EACH_IN (ends, deaths)
        if (ends->exit.present && !findings->count)
            deaths_describe(&(struct rank_failure){.node = ends->watch.node,
                                                   .rank = ends->exit.rank,
                                                   .code = ends->exit.status,
                                                   .has_exited = true},
                            true, findings);
}

void deaths_judge(const struct deaths *deaths, struct findings *findings)
{
    AUTO_FINDINGS struct findings found = {0};
    EACH_IN (ends, deaths)
        if (ends->memory.present)
            report_memory(ends, &found);
    if (deaths->witnessed_first && !found.count && !was_survived(deaths) &&
        !deaths->witnessed.has_exited)
        deaths_describe(&deaths->witnessed, deaths->count > 0, &found);
    if (deaths->count && !found.count && !exit_came_first(deaths))
        judge_signals(deaths, &found);
    if (deaths->count && !found.count)
        judge_exits(deaths, &found);
    EACH_IN (ends, deaths)
        report_events(ends, &found);
    findings_take(findings, &found);
}

struct death deaths_first(const struct deaths *deaths)
{
    if (deaths->has_crash)
        return deaths->items[deaths->first_crash].crash;
    EACH_IN (ends, deaths)
        if (ends->exit.present)
            return ends->exit;
    return deaths->count ? deaths->items->first : (struct death){0};
}

void deaths_clear(struct deaths *deaths)
{
    EACH_IN (ends, deaths)
        task_ends_clear(ends);
    free(deaths->items);
    name_index_clear(&deaths->index);
    rank_failure_clear(&deaths->witnessed);
}
