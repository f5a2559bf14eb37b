/* Makes one record of each step, from what root saw and what the step's user reported. */
#pragma once

#include "daemon/history_writer.h"
#include "daemon/running_steps.h"

#include <sys/types.h>

struct open_step {
    struct entry entry; /* its time is that of its start */
    pid_t pid;          /* its slurmstepd's */
    uint64_t started;
    bool is_saved;
};

struct allowance {
    uid_t uid;
    int64_t
        spent_until; /* each record moves it on, and it may run only so far ahead of the clock */
};

struct recorder {
    const struct config *config;
    char *node;
    struct {
        struct open_step *items;
        size_t count;
    } steps;
    struct {
        struct allowance *items;
        size_t count;
    } allowances;
    /* Users' own records have their own files, so that no flood of them pushes out root's. */
    struct history_writer roots, users;
    struct running_steps saved;
    int64_t save_due; /* for what has been saved; 0 if that is nothing */
    struct event *sweep;
    int64_t written, declined;
};

void recorder_open(struct recorder *recorder, struct event_base *events,
                   const struct config *config, const char *state_folder);
void recorder_reload(struct recorder *recorder);
void recorder_close(struct recorder *recorder);

/* From root. These may change the entry. */
void recorder_begin(struct recorder *recorder, struct entry *entry, pid_t pid, uint64_t started);
void recorder_end(struct recorder *recorder, struct entry *entry);
/* From anyone. False if that user has reported too much lately. */
bool recorder_take_report(struct recorder *recorder, struct entry *entry, uid_t uid);

/* For `status`. */
json_object *recorder_status(const struct recorder *recorder);
