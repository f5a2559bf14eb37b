#include "probe/hostid.h"

#include "probe/divert.h"
#include "probe/launch.h"

static long wrap_gethostid(void);

static struct diversion diversion = {"gethostid", (void (*)(void))wrap_gethostid, NULL};

static long wrap_gethostid(void)
{
    static uint32_t given;
    static bool has_asked;
    if (!__atomic_load_n(&has_asked, __ATOMIC_ACQUIRE)) {
        given = launch_ask_hostid();
        __atomic_store_n(&has_asked, true, __ATOMIC_RELEASE);
    }
    return given ? (int32_t)given : ((long (*)(void))diversion.real)();
}

void hostid_divert(void)
{
    static unsigned long long seen;
    if (!diversion.real && divert_has_found_mpi() && variable_value(RUN_VARIABLE))
        divert_new_objects(&diversion, 1, &seen);
}
