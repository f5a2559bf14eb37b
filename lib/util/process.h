/* What /proc says of a process. */
#pragma once

#include "lib/util/text_map.h"

#include <sys/types.h>

/* A shell gives this and the number as the status of a child that a signal ended. */
enum { SHELL_SIGNAL_BASE = 128 };

struct process {
    char state; /* as in ps: R, S, D, T, Z ... */
    pid_t parent;
    uint64_t started; /* in clock ticks since boot; with the pid it names a process for good */
    double user_seconds, system_seconds; /* of the one thread */
};

struct pids {
    pid_t *items;
    size_t count;
};

#define AUTO_PIDS CLEANUP(pids_clear)

struct pids processes_all(void);
struct pids process_threads(pid_t pid);
void pids_clear(struct pids *pids);

/* False if it is gone or a zombie. */
bool process_read(pid_t pid, struct process *process);
bool thread_read(pid_t pid, pid_t thread, struct process *process);
/* The process itself or, if its main thread has ended, another of its threads; 0 if all are gone.
 */
pid_t process_living_thread(pid_t pid);
/* Even if its main thread has ended; 0 if it is gone. */
uint64_t process_started(pid_t pid);
/* The path of its executable, or NULL. */
char *process_program(pid_t pid);
/* Through read, write and their like, but not send and recv. */
int64_t thread_bytes_moved(pid_t pid, pid_t thread);
/* False too if it is exiting, or SIGKILL is on its way. */
bool process_lives_on(pid_t pid);
/* Whether all its threads wait for an event, the caller aside. */
bool other_threads_sleep(pid_t pid);
/* The value of one variable in the environment that the process started with, or NULL. */
char *process_variable(pid_t pid, const char *name);
struct text_map process_environment(pid_t pid);
/* As ps shows it. Unlike its program, that can be read of any user's process. */
bool process_is_named(pid_t pid, const char *name);
/* The link in /proc to what it has open under that number. */
char *process_descriptor(pid_t pid, int number);
/* Those links, to all that it has open. */
struct strings process_descriptors(pid_t pid);
/* A descriptor that writes to its standard error, or -1. */
int process_open_stderr(pid_t pid);
/* The NUL-separated strings of a file such as /proc/PID/cmdline. */
struct strings process_strings(pid_t pid, const char *file);
/* Raises this process's limit on open files as far as it may. */
void descriptors_allow_all(void);
