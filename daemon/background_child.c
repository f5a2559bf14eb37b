#include "daemon/background_child.h"

#include "lib/util/deadline.h"
#include "lib/util/text.h"

#include <sys/wait.h>

bool background_child_running(const struct background_child *background)
{
    return background->readable != NULL;
}

static enum child_end stop(struct background_child *background, bool output_ended)
{
    event_free(background->readable);
    event_free(background->expiry);
    background->readable = background->expiry = NULL;
    return child_finish(&background->child, output_ended);
}

static void on_event(evutil_socket_t unused, short what, void *argument)
{
    struct background_child *background = argument;
    if ((what & EV_READ) && child_read(&background->child))
        return;
    enum child_end end = stop(background, what & EV_READ);
    AUTO_FREE char *output = background->child.output;
    background->child.output = NULL;
    background->done(end, output, background->context);
}

bool background_child_start(struct background_child *background, const struct child_work *work,
                            int limit_ms)
{
    if (background_child_running(background) ||
        (background->child.pid && waitpid(background->child.pid, NULL, WNOHANG) == 0))
        return false;
    if (!child_start(&background->child, work)) {
        text_replace(&background->child.output, NULL);
        return false;
    }
    struct timeval limit = timeval_of(limit_ms);
    background->readable = must(event_new(background->events, background->child.pipe,
                                          EV_READ | EV_PERSIST, on_event, background));
    background->expiry = must(evtimer_new(background->events, on_event, background));
    event_add(background->readable, NULL);
    evtimer_add(background->expiry, &limit);
    return true;
}

void background_child_cancel(struct background_child *background)
{
    if (background_child_running(background))
        stop(background, false);
    text_replace(&background->child.output, NULL);
}
