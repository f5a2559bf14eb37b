/* What the commands of mpi-diag share: their options, their help and their reports. */
#pragma once

#include "lib/policy/config.h"
#include "lib/report/render.h"

enum { EXIT_USAGE = 2 };

struct command_option {
    const char *name;
    const char *argument;   /* its name in the help, as [=NAME] if optional; NULL for a switch */
    const char *help;       /* NULL for an option that only mpi-diag itself gives */
    const char **value;     /* a switch that was given reads as "" */
    struct strings *values; /* instead, for one that may be repeated, or take a list */
};

struct command_syntax {
    const char *operands, *description;
    int fewest, most;                     /* operands; a `most` of -1 takes a whole command line */
    const struct command_option *options; /* ends with a nameless one */
    int usage_status;
};

/* Returns the operands. Exits after --help, or on a usage error. */
char **command_parse(char **argv, struct command_syntax syntax);
/* Prints one line to standard error, and exits with the status of a usage error. */
_Noreturn void command_fail(const char *format, ...) PRINTF_LIKE(1);
void command_warn(const char *format, ...) PRINTF_LIKE(1);
/* For root: takes on that user for good, with their groups and home folder. Exits on failure. */
void command_become(const char *user);
int command_number(const char *option, const char *text, int lowest, int highest, int otherwise);
/* The folder on PATH that has Slurm's commands, or NULL. */
char *command_slurm_bin(void);
/* Returns false, having said why, if the defaults had to stand in for a faulty file. */
bool command_load_config(struct config *config, const char *path);
/* Prints a line in which the arguments cannot act on the terminal. */
void say(const char *format, ...) PRINTF_LIKE(1);

int command_doctor(char **argv);
int command_explain(char **argv);
int command_health(char **argv);
int command_history(char **argv);
int command_ping(char **argv);
int command_inspect(char **argv);
int command_run(char **argv);
int command_stacks(char **argv);
int command_status(char **argv);
