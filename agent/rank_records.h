/* A record of each process that has started MPI in this step. It outlives the process. */
#pragma once

#include "lib/policy/step_facts.h"

#include <sys/types.h>

enum rank_state { RANK_INITIALISED, RANK_FINALISED, RANK_ABORTED, RANK_CRASHED };

struct rank_record {
    pid_t pid;
    uint64_t started; /* as process numbers are used again */
    enum rank_state state;
    char *name, *path; /* its program's */
    pid_t launcher_pid;
    bool is_child; /* of another such process, and so no rank of the step's */
    int number, local_number, size, local_size;
    bool has_exited; /* with a status, or without MPI_Finalize */
    struct rank_facts facts;
};

struct rank_records {
    struct rank_record *items; /* the living, and the latest of the others */
    size_t count;
};

/* Who started the process, from its ancestors and its environment. NULL if it is gone. */
struct rank_record *records_add(struct rank_records *records, pid_t pid, pid_t step_owner,
                                const struct step_facts *step, const struct text_map *environment);
struct rank_record *records_find(const struct rank_records *records, pid_t pid);
bool record_is_alive(const struct rank_record *record);
void records_clear(struct rank_records *records);
