/* Linked into sanitized programs, as the plugin gives its helpers no environment. */
#include <errno.h>
#include <stddef.h>
#include <sys/ptrace.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);
int __lsan_is_turned_off(void);

/*
 * Some tests preload the simulated driver, which then comes before the sanitizer's library. The
 * child that finds source lines is meant to meet its memory limit.
 */
const char *__asan_default_options(void)
{
    return "log_path=/run/cluster/sanitizer/"
           "report:verify_asan_link_order=0:allocator_may_return_null=1";
}

const char *__ubsan_default_options(void)
{
    return "log_path=/run/cluster/sanitizer/report";
}

int __lsan_is_turned_off(void)
{
#ifdef INSIDE_SLURM
    /* Slurm's programs do not free their own memory at exit. */
    return 1;
#else
    /* The leak check stops threads with ptrace, which some tests deny. No process has the id 0. */
    return ptrace(PTRACE_PEEKDATA, 0, NULL, NULL) < 0 && errno == EPERM;
#endif
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
