#include "lib/verdict/deaths.h"

#include "lib/report/ids.h"

#include <signal.h>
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

void deaths_note(struct deaths *deaths, json_object *account)
{
    if (!field_text(account, "node") || (!field(account, "first") && !field(account, "memory")))
        return;
    if (!deaths->accounts)
        deaths->accounts = must(json_object_new_object());
    put(deaths->accounts, field_text(account, "node"), json_object_get(account));
    if (!deaths->first_crash && field(account, "crash"))
        deaths->first_crash = json_object_get(account);
}

static json_object *first_account(const struct deaths *deaths)
{
    struct json_object_iterator first = json_object_iter_begin(deaths->accounts);
    return json_object_iter_peek_value(&first);
}

static void report_memory(json_object *account, struct findings *findings)
{
    json_object *death = field(account, "first");
    long long limit = field_number(field(account, "memory"), "limit", 0) / MIB;
    long long peak = (field_number(field(account, "memory"), "peak", 0) / (MIB / 2) + 1) / 2;
    bool knows_rank = field_count(death, "signal") == SIGKILL && !field_flag(account, "launches") &&
                      !field_flag(field(account, "memory"), "kills_all");
    AUTO_FREE char *who =
        knows_rank && !findings->count
            ? text_format("rank %d", field_count(death, "rank"))
            : text_copy(field_flag(account, "is_batch") ? "a process of the batch script"
                                                        : "a process");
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
        ranges_add(&finding->ranks, (uint32_t)field_count(death, "rank"),
                   (uint32_t)field_count(death, "rank"));
}

static void report_signal(json_object *account, json_object *death, struct findings *findings)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        const struct fatal_signal *fatal = &fatal_signals[i];
        uint32_t rank = (uint32_t)field_count(death, "rank");
        if (fatal->number != field_count(death, "signal") || field_flag(account, "launches"))
            continue;
        struct finding *finding = finding_add(
            findings, fatal->id, SEVERITY_ERROR, "rank %u was the first to die, of %s (%s)%s", rank,
            fatal->name, strsignal(fatal->number),
            field_count(death, "status") ? ", as its exit status suggests" : "");
        finding_remedy(finding, "%s", fatal->remedy);
        ranges_add(&finding->ranks, rank, rank);
        findings_place(findings, field_text(account, "node"));
    }
}

/*
 * Slurm kills all the tasks at once, whether for scancel, Ctrl-C or MPI_Abort, and the nodes' words
 * arrive in any order. So a killed rank is named only if other ranks were seen to outlive it.
 */
static bool was_killed_alone(const struct deaths *deaths, json_object *first)
{
    if (field_flag(first, "outlived") || field_flag(first, "together"))
        return field_flag(first, "outlived");
    return deaths->first_was_outlived;
}

/* A rank gets SIGPIPE when its peer has ended, whose own word may come later. */
static bool another_ended_itself(const struct deaths *deaths)
{
    json_object_object_foreach (deaths->accounts, node, account)
        if (*node && (field(account, "crash") || field_count(field(account, "first"), "status")))
            return true;
    return false;
}

void deaths_note_step_went_on(struct deaths *deaths)
{
    deaths->first_was_outlived |=
        deaths->accounts && json_object_object_length(deaths->accounts) == 1;
}

/* A crash can reach srun late, behind its core dump; but an abort often follows another's exit. */
static void judge_signals(const struct deaths *deaths, struct findings *findings)
{
    json_object *first = first_account(deaths);
    json_object *crash = field(deaths->first_crash, "crash");
    int first_signal = field_count(field(first, "first"), "signal");
    /* Slurm answers a crash with SIGTERM too: under --kill-on-bad-exit, and from 26.05 on for PMIx.
     */
    bool cancelled =
        first_signal == SIGINT || (first_signal == SIGTERM && !field_flag(crash, "dumped_core"));
    bool is_firm_crash = crash && field_count(crash, "signal") != SIGABRT;
    bool is_cause = first_signal == SIGKILL
                        ? was_killed_alone(deaths, first)
                        : !cancelled && !(first_signal == SIGPIPE && another_ended_itself(deaths));
    if (is_cause)
        report_signal(first, field(first, "first"), findings);
    if (!findings->count && is_firm_crash && !cancelled)
        report_signal(deaths->first_crash, crash, findings);
}

static void report_events(json_object *account, struct findings *findings)
{
    if (field_count(field(account, "first"), "signal") == SIGINT)
        return;
    EACH_JSON (event, field(account, "events"))
        if (field_text(event, "id") && field_text(event, "text"))
            finding_remedy(finding_add(findings, field_text(event, "id"), SEVERITY_WARNING,
                                       "while the step ran, port %s", field_text(event, "text")),
                           "That may be why it failed; tell an administrator");
    findings_place(findings, field_text(account, "node"));
}

void deaths_judge(const struct deaths *deaths, struct findings *findings)
{
    AUTO_FINDINGS struct findings found = {0};
    if (!deaths->accounts)
        return;
    json_object_object_foreach (deaths->accounts, node, account)
        if (field(account, "memory")) {
            report_memory(account, &found);
            findings_place(&found, node);
        }
    if (!found.count)
        judge_signals(deaths, &found);
    json_object_object_foreach (deaths->accounts, name, ending)
        if (*name)
            report_events(ending, &found);
    findings_take(findings, &found);
}

void deaths_clear(struct deaths *deaths)
{
    json_object_put(deaths->accounts);
    json_object_put(deaths->first_crash);
}
