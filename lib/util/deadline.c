#include "lib/util/deadline.h"

#include <errno.h>
#include <poll.h>
#include <time.h>

double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int64_t now_ms(void)
{
    return (int64_t)(now_seconds() * 1000);
}

int64_t deadline_in(int milliseconds)
{
    return now_ms() + milliseconds;
}

bool deadline_passed(int64_t deadline)
{
    return now_ms() >= deadline;
}

void sleep_ms(int milliseconds)
{
    poll(NULL, 0, milliseconds);
}

struct timeval timeval_of(int milliseconds)
{
    return (struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000L};
}

struct timespec wall_clock_in(int milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t nanoseconds = now.tv_nsec + milliseconds * 1000000LL;
    return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

bool semaphore_wait(sem_t *semaphore, int limit_ms)
{
    struct timespec deadline = wall_clock_in(limit_ms);
    while ((limit_ms == NO_LIMIT ? sem_wait(semaphore) : sem_timedwait(semaphore, &deadline)) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

bool wait_ready(int descriptor, short events, int64_t deadline)
{
    for (int64_t left = deadline - now_ms(); left > 0; left = deadline - now_ms()) {
        int ready = poll(&(struct pollfd){descriptor, events, 0}, 1, (int)left);
        if (ready > 0)
            return true;
        if (ready < 0 && errno != EINTR)
            return false;
    }
    errno = ETIMEDOUT;
    return false;
}
