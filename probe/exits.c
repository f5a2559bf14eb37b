#include "probe/exits.h"

#include "probe/agent_link.h"

#include <stdlib.h>

#pragma weak on_exit

enum { REPORT_LIMIT_MS = 1000 };

static long launcher;

void exits_watch(void (*handler)(int status, void *unused))
{
    if (on_exit)
        on_exit(handler, NULL);
}

static void send_status(const struct link *link, int status)
{
    struct question_header header = {.kind = NOTICE_EXIT, .failure.code = status & STATUS_MASK};
    if (agent_send(link, &header, NULL, 0))
        agent_receive(link, &(char){0}, 1);
    agent_disconnect(link);
}

void exits_report(int status)
{
    struct link link;
    if (agent_connect(&link, REPORT_LIMIT_MS))
        send_status(&link, status);
}

static void note_launchers_exit(int status, void *unused)
{
    struct link link;
    if ((status & STATUS_MASK) && launcher == SYSTEM_CALL(SYS_getpid) &&
        agent_find(&link, REPORT_LIMIT_MS))
        send_status(&link, status);
}

/* The agent makes sure of it. */
void exits_watch_launcher(void)
{
    struct process_name own = process_name();
    const char *name = own.text;
    if (!after(name, "mpirun") && !after(name, "mpiexec") && !is_same(name, "orterun") &&
        !is_same(name, "prterun") && !(is_same(name, "srun") && variable_value(RUN_VARIABLE)))
        return;
    launcher = SYSTEM_CALL(SYS_getpid);
    exits_watch(note_launchers_exit);
}
