#include "lib/messages/probe_variables.h"

#include "lib/messages/flat_layout.h"
#include "lib/util/installation.h"

#include <string.h>

void probe_variable_set(struct plan *plan, const char *name, const char *value)
{
    plan_record(plan, PROBE_CHANGES, CHANGE_ENVIRONMENT, name, value, plan_get(plan, name));
}

/* Ours comes last in a list of libraries, and first in one of options: the user's then win. */
static void extend(struct plan *plan, const char *name, const char *ours, bool comes_last)
{
    const char *list = plan_get(plan, name);
    AUTO_FREE char *longer =
        text_empty(list) ? text_copy(ours)
                         : text_format("%s:%s", comes_last ? list : ours, comes_last ? ours : list);
    if (!list || !strstr(list, ours))
        probe_variable_set(plan, name, longer);
}

void probe_variables_set(struct plan *plan, struct probe_use use)
{
    AUTO_FREE char *folder = installed(PROBE_DIRECTORY);
    AUTO_FREE char *library = text_format("%s/$PLATFORM/" PROBE_NAME, folder);
    AUTO_FREE char *binds = text_format(use.has_new_hostid ? "%s,/etc/hostid" : "%s", folder);
    extend(plan, "LD_PRELOAD", library, true);
    /* The probe says this too, but a program's own defaults would override that. */
    extend(plan, "ASAN_OPTIONS", "verify_asan_link_order=0", false);
    probe_variable_set(plan, BINDS_VARIABLE, binds);
    if (plan->policy->hang_seconds)
        probe_variable_set(plan, PTRACE_VARIABLE, "1");
    if (plan->policy->hang_seconds && use.has_agent)
        probe_variable_set(plan, RECORD_VARIABLE, "1");
}
