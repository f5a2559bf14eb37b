/* One line of the history: a step on one node. It holds names and numbers, never a job's output. */
#pragma once

#include "lib/report/finding.h"

enum { HISTORY_SCHEMA = 1, ENTRY_LIST_LIMIT = 12, ENTRY_NAME_LIMIT = 64, ENTRY_NODES_LIMIT = 200 };

#define BY_ROOT "root"
#define BY_USER "user"

#define END_OK "ok"
#define END_EXIT "exit"     /* with a status */
#define END_CRASH "crash"   /* by a signal of the task's own making */
#define END_KILLED "killed" /* from outside, as by scancel or after MPI_Abort */
#define END_MEMORY "memory"
#define END_REFUSED "refused"
#define END_LOST "lost" /* slurmstepd vanished, or the node went down */

struct entry_finding {
    char *id, *severity, *blame;
};

struct entry_findings {
    struct entry_finding *items; /* the first error is the cause */
    size_t count;
};

struct entry_failure {
    bool present;
    int rank, signal, status;
};

/* What the user's processes and environment say, which the user could have made up. */
struct reported {
    char *user, *account, *partition, *nodes, *program, *mpi;
    struct entry_findings findings;
    struct strings changed, would_change; /* ids */
    bool refused, would_refuse;
    struct entry_failure crash; /* of the first rank here, which root cannot see behind mpirun */
};

struct entry {
    int schema;
    int64_t time; /* of the end, in seconds since 1970 */
    char *by;     /* under BY_USER, only the time, node and uid are not the user's word */
    char *node;
    uint32_t job;
    char *step;
    uint32_t uid;
    int node_count, seconds;
    char *end; /* NULL in a user's report on a step that still runs */
    struct entry_failure failure;
    struct entry_findings findings;
    struct reported reported;
};
extern const struct type ENTRY_TYPE;

#define AUTO_ENTRY CLEANUP(entry_clear)
void entry_clear(struct entry *entry);

/* Leaves out those of severity `info`, and repeats. */
void entry_add_findings(struct entry_findings *list, const struct findings *findings);
/* Sets the end from the task that failed first. */
void entry_set_end(struct entry *entry, struct entry_failure failure);
/* Adds a later report on the same step, as far as there is room. */
void entry_add_report(struct entry *entry, const struct reported *later);
/* Cuts every text and list to its limit, and replaces what is not plain ASCII. */
void entry_make_safe(struct entry *entry);
/* Safe, brief, and without a newline. */
char *entry_line(struct entry *entry);

const struct entry_finding *entry_first_error(const struct entry_findings *list);
bool entry_is_roots(const struct entry *entry);
/* Whether it ended in any other way than well. */
bool entry_ended_badly(const struct entry *entry);
