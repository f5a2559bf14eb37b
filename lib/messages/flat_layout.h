/*
 * The bytes that pass between an agent and those who ask it. Types and constants only, as the probe
 * includes this and links nothing. On the socket, each message follows its length as a uint32_t.
 */
#pragma once

#include <stdint.h>

/* NAME_OF_SOCKET=NUMBER. mpirun may pass on another step's too; the highest number is the nearest.
 */
#define AGENT_VARIABLE_START "MPI_DIAG_AGENT_"
/* Set under hang=, so that each process lets the watchdog read it. */
#define PTRACE_VARIABLE "MPI_DIAG_PTRACE"
/* Set under hang= too, if there is an agent: each rank keeps a record of its calls. */
#define RECORD_VARIABLE "MPI_DIAG_RECORD"
/* The paths that a container must have from its node, separated by commas. */
#define BINDS_VARIABLE "MPI_DIAG_BINDS"
/*
 * From `mpi-diag run`: the start of its agents' socket names, a space, and their orders. Open MPI's
 * mpirun passes such a name on to ranks on all hosts, and not through a command line.
 */
#define RUN_VARIABLE "OMPI_MPI_DIAG_RUN"
/* Set with that: the folder that holds the agent and the probe's. */
#define FOLDER_VARIABLE "MPI_DIAG_FOLDER"

enum {
    /* A running job keeps its agent when the probe is upgraded, and they must then not talk. */
    FLAT_VERSION = 1,
    EXIT_REFUSED = 78,
    /* Above the sum of the agent's own deadlines. */
    AGENT_LIMIT_MS = 8000,
    FAILURE_REGISTERS = 17,
    FAILURE_STACK_LIMIT = 60 << 10,
};

enum question_kind {
    /* From the first task, before exec. */
    QUESTION_LAUNCH,
    NOTICE_KEYS_NOT_STORED,
    /* From the probe in a rank. The agent closes the connection when a failed rank may go on. */
    QUESTION_MPI_INIT,
    NOTICE_FINALIZE,
    NOTICE_ABORT,
    NOTICE_CRASH,
    /* From an srun inside the step, and from root after the last task. */
    NOTICE_STEP_STARTS,
    NOTICE_TASKS_ENDED,
    /* From the probe: in a rank with a status or without MPI_Finalize, and in mpirun with one. */
    NOTICE_EXIT,
    /* From the probe, with a stack: the MPI ends the rank for an error in a call. */
    NOTICE_FATAL_ERROR,
    /* From the probe, under `mpi-diag run`: as for MPI_Init, at the first call of gethostid. */
    QUESTION_HOSTID,
};

struct failure_facts {
    int32_t code; /* MPI_Abort's, the exit status, or the signal's number */
    int32_t is_fault;
    uint64_t address;                      /* that a fault was at */
    uint64_t registers[FAILURE_REGISTERS]; /* x86-64's, in DWARF's order */
    uint64_t stack_start;
};

/*
 * A failure's header is followed by its stack. Any other is followed by texts that each end in a
 * NUL: first the words, which are a task's command line or a rank's loaded files, then the
 * environment.
 */
struct question_header {
    uint32_t version, kind, words;
    int32_t task;                       /* the first task's process */
    int32_t failed_mounts, mount_error; /* tasks without the new host id, and one's errno */
    int32_t thread_level;               /* as MPI_Init_thread was asked; -1 for MPI_Session_init */
    int32_t cpus;                       /* that the rank may run on */
    int64_t unused;
    struct failure_facts failure;
};

enum setting_kind {
    SETTING_VARIABLE = 'v',
    SETTING_UNSET = 'u',
    SETTING_LOCAL_RANK = 'r', /* a variable that gets the task's number on its node */
    SETTING_LIMIT = 'l',      /* the name is the resource's number */
};

/* Followed by the settings. For each: its kind, its name, a NUL, its value, a NUL. */
struct decision_header {
    uint8_t refused;
    uint8_t launches;        /* the task is mpirun's daemon, and no rank */
    uint8_t daemon_failed;   /* so that root need not wait for it again */
    uint8_t needs_rank_keys; /* root is to store the PMIx keys for a rank too */
    uint8_t report_is_late;  /* so srun may not have it if the step is short */
    uint8_t unused[3];
    uint32_t linger_ms; /* before a refused rank exits */
    uint32_t hostid;    /* for gethostid to return; 0 for the node's own */
};
