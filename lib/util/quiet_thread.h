/* A thread inside one of Slurm's programs, which leaves every signal to Slurm's own threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

bool quiet_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
