#include "lib/util/process.h"

#include "lib/util/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Counted from the field after the name, in proc(5)'s order. */
enum {
    STATE_FIELD = 0,
    PARENT_FIELD = 1,
    FLAGS_FIELD = 6,
    USER_TIME_FIELD = 11,
    SYSTEM_TIME_FIELD = 12,
    START_FIELD = 19,
};
/* The kernel's PF_EXITING and PF_SIGNALED. */
enum { ENDING_FLAGS = 0x404 };

static struct strings stat_fields(pid_t pid, pid_t thread)
{
    AUTO_FREE char *line = file_value("/proc/%d/task/%d/stat", pid, thread);
    const char *name_end = line ? strrchr(line, ')') : NULL;
    return strings_split(name_end ? name_end + 1 : "", " ");
}

static struct pids numbered_entries(const char *folder)
{
    struct pids pids = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        if (text_to_count(entry->d_name, 0))
            *APPEND(&pids) = text_to_count(entry->d_name, 0);
    if (listing)
        closedir(listing);
    return pids;
}

struct pids processes_all(void)
{
    return numbered_entries("/proc");
}

struct pids process_threads(pid_t pid)
{
    AUTO_FREE char *folder = text_format("/proc/%d/task", pid);
    return numbered_entries(folder);
}

void pids_clear(struct pids *pids)
{
    free(pids->items);
    *pids = (struct pids){0};
}

bool process_lives_on(pid_t pid)
{
    /* The masks of the thread and of the process. The latter keeps SIGKILL to the very end. */
    AUTO_FREE char *status = file_value("/proc/%d/status", pid);
    for (const char *mask = status; mask && (mask = strstr(mask, "Pnd:\t"));)
        if (strtoull(mask += strlen("Pnd:\t"), NULL, 16) & 1U << (SIGKILL - 1))
            return false;
    AUTO_STRINGS struct strings fields = stat_fields(pid, pid);
    return fields.count > FLAGS_FIELD &&
           !(strtoul(fields.items[FLAGS_FIELD], NULL, 10) & ENDING_FLAGS);
}

bool other_threads_sleep(pid_t pid)
{
    AUTO_PIDS struct pids threads = process_threads(pid);
    struct process state;
    EACH_IN (thread, &threads)
        if (*thread != syscall(SYS_gettid) && thread_read(pid, *thread, &state) &&
            state.state != 'S')
            return false;
    return true;
}

bool thread_read(pid_t pid, pid_t thread, struct process *process)
{
    AUTO_STRINGS struct strings fields = stat_fields(pid, thread);
    if (fields.count <= START_FIELD)
        return false;
    double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
    *process =
        (struct process){.state = fields.items[STATE_FIELD][0],
                         .parent = text_to_count(fields.items[PARENT_FIELD], 0),
                         .started = strtoull(fields.items[START_FIELD], NULL, 10),
                         .user_seconds = strtod(fields.items[USER_TIME_FIELD], NULL) * tick,
                         .system_seconds = strtod(fields.items[SYSTEM_TIME_FIELD], NULL) * tick};
    return process->state != 'Z' && process->state != 'X';
}

bool process_read(pid_t pid, struct process *process)
{
    return thread_read(pid, pid, process);
}

pid_t process_living_thread(pid_t pid)
{
    if (process_read(pid, &(struct process){0}))
        return pid;
    AUTO_PIDS struct pids threads = process_threads(pid);
    EACH_IN (thread, &threads)
        if (thread_read(pid, *thread, &(struct process){0}))
            return *thread;
    return 0;
}

uint64_t process_started(pid_t pid)
{
    struct process process = {0};
    process_read(pid, &process);
    return process.started;
}

char *process_program(pid_t pid)
{
    AUTO_FREE char *link = text_format("/proc/%d/exe", pid);
    return link_target(link);
}

int64_t thread_bytes_moved(pid_t pid, pid_t thread)
{
    AUTO_FREE char *counts = file_value("/proc/%d/task/%d/io", pid, thread);
    return text_figure(counts, "rchar:") + text_figure(counts, "wchar:");
}

struct strings process_strings(pid_t pid, const char *file)
{
    struct strings list = {0};
    AUTO_FREE char *path = text_format("/proc/%d/%s", pid, file);
    FILE *stream = fopen(path, "re");
    AUTO_FREE char *entry = NULL;
    size_t capacity = 0;
    while (stream && getdelim(&entry, &capacity, '\0', stream) > 0)
        strings_add(&list, entry);
    if (stream)
        fclose(stream);
    return list;
}

char *process_variable(pid_t pid, const char *name)
{
    AUTO_STRINGS struct strings environment = process_strings(pid, "environ");
    EACH_STRING (entry, &environment)
        if (text_starts(*entry, name) && (*entry)[strlen(name)] == '=')
            return text_copy(*entry + strlen(name) + 1);
    return NULL;
}

void descriptors_allow_all(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/*
 * Shares the position too. In a file that was only opened again, its next lines overwrite
 * ours, unless it appends as a batch job does. This takes Linux 5.6 and leave to trace the process.
 */
static int share_descriptor(pid_t pid, int number)
{
#ifdef SYS_pidfd_getfd
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, pid, 0);
    return (int)syscall(SYS_pidfd_getfd, process, number, 0);
#else
    return -1;
#endif
}

char *process_descriptor(pid_t pid, int number)
{
    return text_format("/proc/%d/fd/%d", pid, number);
}

struct strings process_descriptors(pid_t pid)
{
    AUTO_FREE char *folder = text_format("/proc/%d/fd", pid);
    return files_matching(folder, "*");
}

int process_open_stderr(pid_t pid)
{
    AUTO_FREE char *path = process_descriptor(pid, STDERR_FILENO);
    int shared = share_descriptor(pid, STDERR_FILENO);
    return shared >= 0 ? shared
                       : open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

bool process_is_named(pid_t pid, const char *name)
{
    AUTO_FREE char *own = file_value("/proc/%d/comm", pid);
    return text_equal(own, name);
}

struct text_map process_environment(pid_t pid)
{
    AUTO_STRINGS struct strings entries = process_strings(pid, "environ");
    *APPEND(&entries) = NULL;
    return environment_from(entries.items);
}
