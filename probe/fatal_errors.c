#include "probe/fatal_errors.h"

#include "probe/divert.h"
#include "probe/mpi_calls.h"
#include "probe/objects.h"

#include <stdarg.h>
#include <stdio.h>

#pragma weak vsnprintf

static int wrap_abort(uintptr_t communicator, int code);
static struct diversion open_mpi = {"ompi_mpi_abort", (void (*)(void))wrap_abort, NULL};

static int wrap_abort(uintptr_t communicator, int code)
{
    mpi_calls_fail();
    return ((int (*)(uintptr_t, int))open_mpi.real)(communicator, code);
}

/* MPICH exports nothing on its way to the end, but first composes this message. */
static int compose(char *to, size_t size, const char *format, va_list arguments)
{
    if (after(format, "Fatal error in %s"))
        mpi_calls_fail();
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start after one file */
    return vsnprintf(to, size, format, arguments);
}

static int wrap_snprintf(char *to, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = compose(to, size, format, arguments);
    va_end(arguments);
    return length;
}

static int wrap_checked(char *to, size_t size, int flag, size_t room, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = compose(to, size < room ? size : room, format, arguments);
    va_end(arguments);
    return length;
}

static bool divert_mpich(const struct object *object, void *unused)
{
    if (!object_function(object, "PMPI_Init"))
        return false;
    if (*object->name && vsnprintf) {
        divert_import(object, "snprintf", (void (*)(void))wrap_snprintf);
        divert_import(object, "__snprintf_chk", (void (*)(void))wrap_checked);
    }
    return true;
}

void fatal_errors_divert(void)
{
    static unsigned long long seen;
    unsigned long long before = seen;
    if (!divert_has_found_mpi())
        return;
    divert_new_objects(&open_mpi, 1, &seen);
    if (seen != before && !open_mpi.real)
        objects_visit(divert_mpich, NULL);
}
