#include "lib/util/quiet_thread.h"

#include "lib/util/deadline.h"

#include <signal.h>

bool quiet_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

bool quiet_thread_join(pthread_t thread, int limit_ms)
{
    struct timespec deadline = wall_clock_in(limit_ms);
    if (pthread_timedjoin_np(thread, NULL, &deadline) == 0)
        return true;
    pthread_detach(thread);
    return false;
}

bool quiet_thread_run(void *(*run)(void *), void *argument, int limit_ms)
{
    pthread_t thread;
    return quiet_thread_start(&thread, run, argument) && quiet_thread_join(thread, limit_ms);
}
