/* Threads that take no signal, so that Slurm's programs go on handling their own. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

bool quiet_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
/* Runs a function that may hang in such a thread. If it is late, it keeps running, and its
 * argument. */
bool quiet_thread_run(void *(*run)(void *), void *argument, int limit_ms);
/* False, leaving it to run on, if it does not end in time. */
bool quiet_thread_join(pthread_t thread, int limit_ms);
