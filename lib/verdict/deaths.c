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
    {SIGABRT, "SIGABRT", ID_RANK_KILLED, "Its last lines should say why; try mpi-diag explain"},
    {SIGXCPU, "SIGXCPU", ID_RANK_KILLED, "Raise ulimit -t"},
    {SIGXFSZ, "SIGXFSZ", ID_RANK_KILLED, "Raise ulimit -f"},
    {SIGSYS, "SIGSYS", ID_RANK_KILLED, "A seccomp filter forbids one of its system calls"},
    {SIGTRAP, "SIGTRAP", ID_RANK_KILLED, "Rebuild with -g, and run it in a debugger"},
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

static void report_signal(const struct task_ends *ends, const struct death *death,
                          struct findings *findings)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        const struct fatal_signal *fatal = &fatal_signals[i];
        uint32_t rank = (uint32_t)death->rank;
        if (fatal->number != death->signal || ends->launches)
            continue;
        struct finding *finding = finding_add(findings, fatal->id, SEVERITY_ERROR,
                                              "rank %u was the first to die, of %s (%s)%s", rank,
                                              fatal->name, strsignal(fatal->number),
                                              death->status ? ", as its exit status suggests" : "");
        finding_remedy(finding, "%s", fatal->remedy);
        ranges_add(&finding->ranks, rank, rank);
        findings_place(findings, ends->watch.node);
    }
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
        report_signal(first, &first->first, findings);
    if (!findings->count && deaths->has_crash && crashed->crash.signal != SIGABRT && !cancelled)
        report_signal(crashed, &crashed->crash, findings);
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

void deaths_judge(const struct deaths *deaths, struct findings *findings)
{
    AUTO_FINDINGS struct findings found = {0};
    EACH_IN (ends, deaths)
        if (ends->memory.present)
            report_memory(ends, &found);
    if (deaths->count && !found.count)
        judge_signals(deaths, &found);
    EACH_IN (ends, deaths)
        report_events(ends, &found);
    findings_take(findings, &found);
}

void deaths_clear(struct deaths *deaths)
{
    EACH_IN (ends, deaths)
        task_ends_clear(ends);
    free(deaths->items);
    name_index_clear(&deaths->index);
}
