#include "prolog/hook.h"

#include "lib/messages/daemon_link.h"
#include "lib/slurm/nodes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <syslog.h>

static void say(int priority, const char *format, va_list arguments)
{
    AUTO_FREE char *text = text_vformat(format, arguments);
    AUTO_FREE char *line = text_printable(text);
    fprintf(stderr, "mpi-diag %s: %s\n", program_invocation_short_name, line);
    openlog("mpi-diag", LOG_PID, LOG_DAEMON);
    syslog(priority, "%s: %s", program_invocation_short_name, line);
}

void hook_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(LOG_WARNING, format, arguments);
    va_end(arguments);
}

void hook_alarm(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(LOG_CRIT, format, arguments);
    va_end(arguments);
}

bool hook_job(struct job_on_node *job)
{
    long long id = 0;
    long long uid = 0;
    if (!text_to_number(getenv("SLURM_JOB_ID"), 1, UINT32_MAX, &id) ||
        !text_to_number(getenv("SLURM_JOB_UID"), 0, UINT32_MAX, &uid)) {
        hook_say("SLURM_JOB_ID and SLURM_JOB_UID name no job; this program is for slurmd to run");
        return false;
    }
    *job = (struct job_on_node){(uint32_t)id, (uint32_t)uid, node_own_name(),
                                text_copy(getenv("SLURM_CONF"))};
    return true;
}

json_object *hook_call(json_object *request, const char *effect)
{
    AUTO_FINDINGS struct findings findings = {0};
    json_object *reply = daemon_call(request, &findings, effect);
    EACH_FINDING (finding, &findings)
        hook_say("%s (%s)", finding->summary, finding->evidence.items[0]);
    return reply;
}
