/*
 * The probe is preloaded into every process of a step. It notices when an MPI is loaded, and puts
 * itself in front of the few calls that start and end one. All judging is left to the agent.
 *
 * It runs inside other people's programs, so it links nothing, has no thread-local data, exports no
 * MPI name, and does nothing where anything is unexpected. This file has all that it exports or
 * runs by itself.
 */
#include "lib/messages/flat_layout.h"
#include "probe/containers.h"
#include "probe/divert.h"
#include "probe/exits.h"
#include "probe/fatal_errors.h"
#include "probe/hostid.h"
#include "probe/mpi_calls.h"
#include "probe/recorder_stubs.h"
#include "probe/remote_shell.h"
#include "probe/srun_exports.h"

#include <sys/prctl.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/*
 * glibc's start file has each library call this hook of the profiler's, if anyone defines it. So
 * this runs at exec and inside every dlopen: after the new files are mapped, and before their
 * constructors.
 */
EXPORTED void __gmon_start__(void);
void __gmon_start__(void)
{
    mpi_calls_note_cpus();
    static unsigned long long seen;
    divert_new_objects(mpi_diversions, MPI_DIVERSIONS, &seen);
    recorder_divert();
    fatal_errors_divert();
    hostid_divert();
}

/* Without this, a program built with AddressSanitizer will not start behind any other library. */
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Only glibc passes main's arguments to a constructor. They lie just before the environment. */
static void prepare_launcher(int count, char **arguments)
{
    bool has_arguments =
        count > 0 && (uintptr_t)arguments + (count + 1UL) * sizeof *arguments == (uintptr_t)environ;
    remote_shell_prepare(has_arguments ? count : 0, arguments);
    if (has_arguments)
        srun_exports_keep(arguments);
}

static __attribute__((constructor)) void on_load(int count, char **arguments)
{
    char **environment = &environ ? environ : NULL;
    /* Under Yama a process must allow itself to be read, and its children do not inherit that. */
    if (slot_of(environment, PTRACE_VARIABLE))
        SYSTEM_CALL(SYS_prctl, PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    containers_prepare(environment);
    if (variable_value(FOLDER_VARIABLE))
        prepare_launcher(count, arguments);
    exits_watch_launcher();
    __gmon_start__();
}
