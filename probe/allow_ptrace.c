/*
 * Under Yama's scope 1, a process must allow itself to be read, and its children do not inherit
 * that. This is preloaded in a watched step whose ranks are started by a script or by mpirun.
 */
#include <sys/prctl.h>

static __attribute__((constructor)) void allow_ptrace(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
}

/* Without this, a program built with AddressSanitizer will not start behind any other library. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
