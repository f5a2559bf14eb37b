/* What `mpi-diag run` tells the agents, and the plugin, through its command's environment. */
#pragma once

#include "lib/messages/srun_link.h"
#include "lib/policy/plan.h"

struct run_orders {
    char *socket; /* NULL where there is no such run */
    char *words, *report_file;
    /* How to reach it. */
    char *host;
    struct strings addresses;
    int port;
    char *secret;
    char *own_step;  /* that it runs in, as run_step_name gives it */
    char *slurm_bin; /* NULL without Slurm */
    /* If its command is srun. */
    char *program; /* that srun is given, or NULL */
    bool chose_mpi;
    struct changes changes; /* to the command's environment */
};

/* Fills in this host's name and addresses. */
void run_orders_note_host(struct run_orders *orders);
/* The value of RUN_VARIABLE. */
char *run_orders_write(const struct run_orders *orders);
struct run_orders run_orders_inherited(void);
void run_orders_clear(struct run_orders *orders);
/* Tries all of its addresses at once. The link has no port if none answers. */
struct srun_link run_link_find(const struct run_orders *orders);
/* JOB.STEP, where either may be empty. The probe adds the same to the socket's name. */
char *run_step_name(const struct text_map *environment);
