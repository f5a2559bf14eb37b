#include "prolog/holders.h"

#include "lib/util/child.h"
#include "lib/util/deadline.h"
#include "lib/util/files.h"
#include "lib/util/process.h"
#include "prolog/hook.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SCAN_LIMIT_MS = 800, NAMED_LIMIT = 20 };

static char *open_adapter(pid_t pid)
{
    AUTO_STRINGS struct strings links = process_descriptors(pid);
    EACH_STRING (link, &links) {
        AUTO_FREE char *target = link_target(*link);
        if (target && strstr(target, "/dev/hfi1_"))
            return text_printable(path_base(target));
    }
    return NULL;
}

/* In a child, as reading the environment of a process that is stuck in the kernel can block. */
static int scan(void *job)
{
    AUTO_PIDS struct pids all = processes_all();
    EACH_IN (process, &all) {
        pid_t pid = *process;
        AUTO_FREE char *adapter = open_adapter(pid);
        AUTO_FREE char *its_job = adapter ? process_variable(pid, "SLURM_JOB_ID") : NULL;
        if (!adapter || (its_job && !text_equal(its_job, job)))
            continue;
        AUTO_FREE char *raw_name = file_value("/proc/%d/comm", pid);
        AUTO_FREE char *name = text_printable(raw_name);
        dprintf(STDOUT_FILENO, "process %d (%s) of %s still has %s open\n", pid, name,
                its_job ? "this job" : "no job", adapter);
    }
    return 0;
}

void holders_report(const char *job)
{
    AUTO_FREE char *output = NULL;
    child_run(&(struct child_work){.function = scan, .argument = (void *)job},
              deadline_in(SCAN_LIMIT_MS), &output);
    AUTO_STRINGS struct strings lines = strings_split(output, "\n");
    for (size_t i = 0; i < lines.count && i < NAMED_LIMIT; i++)
        hook_say("job %s has ended, but %s", job, lines.items[i]);
}
