#include "agent/ptrace_access.h"

#include "lib/report/ids.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"

#define ALLOW_PTRACE LIBEXEC_DIRECTORY "/allow-ptrace.so"

void ptrace_access_allow(struct plan *plan, const struct step_facts *facts)
{
    AUTO_FREE char *scope = file_value("/proc/sys/kernel/yama/ptrace_scope");
    /* A container would not have the file. */
    if (!text_equal(scope, "1") || facts->may_change)
        return;
    const char *others = plan_get(plan, "LD_PRELOAD");
    AUTO_FREE char *list =
        text_format("%s%s" ALLOW_PTRACE, others ? others : "", others ? ":" : "");
    plan_set(plan, ID_HANG, "LD_PRELOAD", list);
    /* The library says this too, but a program's own defaults would override that. */
    const char *options = plan_get(plan, "ASAN_OPTIONS");
    AUTO_FREE char *lenient =
        text_format("verify_asan_link_order=0%s%s", options ? ":" : "", options ? options : "");
    plan_set(plan, ID_HANG, "ASAN_OPTIONS", lenient);
}
