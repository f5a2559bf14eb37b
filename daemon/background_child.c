#include "daemon/background_child.h"

#include "lib/util/deadline.h"
#include "lib/util/text.h"

#include <sys/wait.h>

bool errand_running(const struct errand *errand)
{
    return errand->readable != NULL;
}

static enum child_end stop(struct errand *errand, bool output_ended)
{
    event_free(errand->readable);
    event_free(errand->expiry);
    errand->readable = errand->expiry = NULL;
    return child_finish(&errand->child, output_ended);
}

static void on_event(evutil_socket_t unused, short what, void *argument)
{
    struct errand *errand = argument;
    if ((what & EV_READ) && child_read(&errand->child))
        return;
    enum child_end end = stop(errand, what & EV_READ);
    AUTO_FREE char *output = errand->child.output;
    errand->child.output = NULL;
    errand->done(end, output, errand->context);
}

bool errand_start(struct errand *errand, const struct child_work *work, int limit_ms)
{
    if (errand_running(errand) ||
        (errand->child.pid && waitpid(errand->child.pid, NULL, WNOHANG) == 0))
        return false;
    if (!child_start(&errand->child, work)) {
        text_replace(&errand->child.output, NULL);
        return false;
    }
    struct timeval limit = timeval_of(limit_ms);
    errand->readable =
        must(event_new(errand->events, errand->child.pipe, EV_READ | EV_PERSIST, on_event, errand));
    errand->expiry = must(evtimer_new(errand->events, on_event, errand));
    event_add(errand->readable, NULL);
    evtimer_add(errand->expiry, &limit);
    return true;
}

void errand_cancel(struct errand *errand)
{
    if (errand_running(errand))
        stop(errand, false);
    text_replace(&errand->child.output, NULL);
}
