/*
 * Keeps the first failure in a batch script, or in the command of `mpi-diag run`, and gives the
 * verdict when that ends.
 */
#pragma once

#include "lib/delivery/outlet.h"
#include "lib/messages/to_script.h"
#include "lib/slurm/time_limit.h"
#include "lib/verdict/waiting.h"

struct script {
    struct outlet *outlet;
    const char *node;
    const char *slurm_bin; /* NULL if the job's time limit is not this script's to tell of */
    time_t started;

    struct outputs outputs;      /* the job's own, and then those of the first failure */
    struct rank_failure failure; /* the first under mpirun; it has no node if there is none */
    struct script_news step;     /* the first that failed, unless `failure` came first */
    int other_failed_steps;
    pid_t launcher;            /* of the latest launch under mpirun */
    int64_t size_at_step;      /* of the standard error, just after that step's verdict */
    struct stack_groups ranks; /* where the watchdog last saw those of this node */
    struct waiting waiting;
    bool has_failed_launch; /* an mpirun has ended with an error, so `failure` is settled */
    struct output_reading first_words; /* as the output was when that mpirun ended */
    bool has_later_failure;            /* whose words must not be taken for the first one's */
    int64_t dying_until;               /* for the ranks of a launch that mpi-diag has killed */
    struct allocation_end job_end;
};

/* Before the script prints anything. */
void script_start(struct script *script, struct outlet *outlet, const char *node);
void script_watch_time_limit(struct script *script, const char *slurm_bin);
/* A rank has started. If under a new launcher, earlier output is not its launch's; 0 is unknown. */
void script_take_launch(struct script *script, pid_t launcher);
/* A launch is being killed for a hang. Its ranks may first fail for the loss of their peers. */
void script_take_kill(struct script *script);
/* Of a rank that no plugin's srun judges, or of its launcher. */
void script_take_failure(struct script *script, const struct rank_failure *failure);
void script_take_step(struct script *script, const struct script_news *news);
/* Adds the verdict, unless all is well or has been told. */
void script_judge(struct script *script, const struct task_ends *ends, struct findings *findings);
/* The files that it and its failed step wrote to. */
struct strings script_outputs(const struct script *script);
