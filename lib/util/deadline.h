/* Every wait ends at a deadline: a time in milliseconds on the monotonic clock. */
#pragma once

#include "lib/util/base.h"

#include <semaphore.h>
#include <sys/time.h>
#include <time.h>

int64_t now_ms(void);
double now_seconds(void);
int64_t deadline_in(int milliseconds);
bool deadline_passed(int64_t deadline);
void sleep_ms(int milliseconds);
struct timeval timeval_of(int milliseconds);
/* For the waits of semaphores and threads, which take only this clock. */
struct timespec wall_clock_in(int milliseconds);
/* False if the time ran out. Only an idle thread, or a wait for pure computing, has NO_LIMIT. */
enum { NO_LIMIT = -1 };
bool semaphore_wait(sem_t *semaphore, int limit_ms);
/* Waits for poll() events. False, with errno set, once the deadline has passed. */
bool wait_ready(int descriptor, short events, int64_t deadline);
