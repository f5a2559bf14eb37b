#include "probe/mpi_calls.h"

#include "probe/agent_link.h"
#include "probe/exits.h"
#include "probe/failures.h"
#include "probe/launch.h"
#include "probe/recorder.h"

/* Fortran's bindings and profiling tools call the PMPI_ names, which may be other functions. */
enum life_call { INIT, INIT_THREAD, SESSION_INIT, FINALIZE, ABORT, CALLS };
enum { PROFILING = 0, PLAIN = CALLS, THREAD_SINGLE = 0, THREAD_UNKNOWN = -1 };

/* Every ABI passes its handles in a register, so these serve for all. */
typedef int function_of_four(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static int cpus_at_start;
static long asking_process; /* a child that it forks is no rank */
static bool has_agent, has_started, needs_finalising, has_finalised;

static int count_cpus(void)
{
    uint64_t mask[128] = {0};
    int count = 0;
    SYSTEM_CALL(SYS_sched_getaffinity, 0, sizeof mask, mask);
    for (size_t i = 0; i < COUNT_OF(mask); i++)
        for (uint64_t bits = mask[i]; bits; bits &= bits - 1)
            count++;
    return count;
}

void mpi_calls_note_cpus(void)
{
    if (!cpus_at_start)
        cpus_at_start = count_cpus();
}

static bool is_rank(void)
{
    return has_agent && asking_process == SYSTEM_CALL(SYS_getpid);
}

/* True for the one call of this process that asks. */
static bool ask_once(int thread_level)
{
    long self = SYSTEM_CALL(SYS_getpid);
    if (__atomic_exchange_n(&asking_process, self, __ATOMIC_ACQ_REL) == self)
        return false;
    int cpus = count_cpus();
    has_agent = launch_ask(thread_level, cpus > cpus_at_start ? cpus : cpus_at_start);
    return has_agent;
}

/* The open link shows the agent that the call has not returned. */
static int finalise(function_of_four *real)
{
    struct link link;
    has_finalised = true;
    recorder_finalising();
    bool is_linked = agent_notify(&link, NOTICE_FINALIZE);
    int result = real(0, 0, 0, 0);
    if (is_linked)
        agent_disconnect(&link);
    return result;
}

/* What goes wrong inside MPI_Init is no mistake in a call. */
void mpi_calls_fail(void)
{
    if (has_started && is_rank())
        failures_report_end(NOTICE_FATAL_ERROR, 0);
}

static void note_exit(int status, void *unused)
{
    if (is_rank() && ((status & STATUS_MASK) || (needs_finalising && !has_finalised)))
        exits_report(status);
}

static int pass_on(int index, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)
{
    function_of_four *real = (function_of_four *)mpi_diversions[index].real;
    enum life_call call = index % CALLS;
    if (call == FINALIZE && is_rank() && !has_finalised)
        return finalise(real);
    if (call == ABORT && is_rank())
        failures_report_end(NOTICE_ABORT, (int)b);
    if (call >= FINALIZE || !ask_once(call == INIT_THREAD ? (int)c
                                      : call == INIT      ? THREAD_SINGLE
                                                          : THREAD_UNKNOWN))
        return real(a, b, c, d);
    int result = real(a, b, c, d);
    /* Only now, so that the MPI finds no handler but its own. */
    failures_watch_signals();
    needs_finalising = call != SESSION_INIT;
    has_started = true;
    has_finalised = false;
    exits_watch(note_exit);
    if (!result && call != SESSION_INIT)
        recorder_start();
    return result;
}

#define WRAPPER(name, index)                                                                       \
    static int wrap_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)                     \
    {                                                                                              \
        return pass_on(index, a, b, c, d);                                                         \
    }
#define ROW(name, index) [index] = {#name, (void (*)(void))wrap_##name, NULL},
#define BOTH(each, name, call) each(P##name, PROFILING + call) each(name, PLAIN + call)
/* clang-format off */
#define ALL(each) \
    BOTH(each, MPI_Init, INIT) \
    BOTH(each, MPI_Init_thread, INIT_THREAD) \
    BOTH(each, MPI_Session_init, SESSION_INIT) \
    BOTH(each, MPI_Finalize, FINALIZE) \
    BOTH(each, MPI_Abort, ABORT)
/* clang-format on */

ALL(WRAPPER)
struct diversion mpi_diversions[MPI_DIVERSIONS] = {ALL(ROW)};
