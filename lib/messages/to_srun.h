/* What a step's nodes tell its srun. Each message names its node. */
#pragma once

#include "lib/messages/to_daemon.h"
#include "lib/policy/plan.h"
#include "lib/stacks/snapshot.h"

#define NODE_REPORT "report"
#define TASK_ENDS "ended"
#define RANK_FAILURE "failure"
#define WATCH_REPORT "watch"
/* Hangs were the first findings to come after the launch, and the type keeps their name. */
#define LATER_FINDINGS "hang"

/* What srun compares between the nodes. */
struct traits {
    struct text_map builds;   /* a file, and what tells its builds apart */
    struct strings addresses; /* ADDRESS INTERFACE */
};
extern const struct type TRAITS_TYPE;

/* The decision on one launch. A node's first is sent before its tasks start. */
struct node_report {
    char *node;
    struct findings findings;
    struct changes changes;
    bool refused;
    bool launches;  /* the tasks are mpirun's daemons, and no ranks */
    bool timed_out; /* the program's files were too slow, so fixes that need them are missing */
    bool has_probe; /* so more reports may follow ... */
    bool at_init;   /* ... which are on a program that starts MPI */
    int node_count;
    char *node_list, *hostid;
    char *step;          /* JOB.STEP, for `mpi-diag run` to cancel if it is refused; or NULL */
    char *program, *mpi; /* NULL where unknown */
    struct traits traits;
};
DECLARE_MESSAGE(node_report);

struct later_findings {
    char *node;
    struct findings findings;
};
DECLARE_MESSAGE(later_findings);

/* One look of the watchdog's. */
struct watch_report {
    char *node;
    char *step;   /* under `mpi-diag run`, where a node has an agent for each */
    bool by_srun; /* with that: its ranks are the step's tasks, and not an mpirun's */
    struct stack_groups groups;
    double still;             /* for how many seconds nothing has moved */
    char *doubt;              /* what progress could have gone unseen, or NULL */
    char *waits;              /* from the ranks' records, or NULL */
    struct world_sizes sizes; /* for `mpi-diag run`, which has no list of the nodes */
    bool may_have_thread;
    bool is_moving;   /* by those records, so nothing more is told until they stand still */
    bool has_stopped; /* with that: they do now, and it asks whether all do */
    bool done;        /* all of the node's tasks have ended */
};
DECLARE_MESSAGE(watch_report);

struct watch_reply {
    bool others_move; /* so no rank is to be read */
    bool ends_launch; /* from `mpi-diag run`, which leaves that to the agent */
};
DECLARE_MESSAGE(watch_reply);

/* What the probe saw of a rank that crashed, aborted or exited. It is sent before the rank dies. */
struct rank_failure {
    char *node;
    int rank;
    char *program;            /* for a process that no launcher numbered; otherwise NULL */
    bool is_task;             /* srun started it, and not mpirun */
    int signal;               /* 0 for MPI_Abort ... */
    int64_t code;             /* ... which has this */
    char *failed_call;        /* in place of that, if the MPI ended it for an error there */
    char *address;            /* of a fault */
    char *function, *source;  /* the program's own, and innermost; NULL where unknown */
    bool has_exited;          /* with `code`, and did not abort */
    bool left_others;         /* it has peers, and did not call MPI_Finalize */
    bool is_launcher;         /* mpirun itself has exited */
    char *waiting;            /* no failure yet, but these ranks stay in MPI_Finalize; or NULL */
    struct strings survivors; /* a table of where the node's other ranks were */
    struct strings outputs;   /* the files that it, or its mpirun, writes to */
};
DECLARE_MESSAGE(rank_failure);

struct death {
    bool present;
    int rank, signal, status;
    bool dumped_core;
};

struct memory_kill {
    bool present;
    int64_t limit, peak; /* in bytes; 0 where unknown */
    bool kills_all;      /* the kernel kills every task at once, as under --oom-kill-step */
};

/* How a node's tasks have ended so far. Tasks that succeed unwatched send none. */
struct task_ends {
    struct watch_report watch;       /* the node; in a watched step, also that it is done */
    struct death first, crash, exit; /* the first failure, crash and status other than 0 */
    struct strings outputs;          /* the files of those tasks, as they say themselves */
    struct memory_kill memory;
    struct fabric_events events;
    bool outlived, together; /* other tasks of the node lived on after a SIGKILL, or did not */
    bool tasks_remain, launches, is_batch;
};
DECLARE_MESSAGE(task_ends);
