/* Threads that take no signal, so that Slurm's programs go on handling their own. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

bool quiet_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
/* For a function that may hang. False if it is late: it then runs on, and keeps its argument. */
bool quiet_thread_run(void *(*run)(void *), void *argument, int limit_ms);
/* False, leaving it to run on, if it does not end in time. */
bool quiet_thread_join(pthread_t thread, int limit_ms);
