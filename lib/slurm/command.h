/* Slurm's own commands stand in for libslurm, whose interface changes with every release. */
#pragma once

#include "lib/util/child.h"
#include "lib/util/text.h"

enum { SLURM_ARGUMENTS_LIMIT = 32 };

/* Holds what `work` points to. No shell is involved, so arguments stay text. */
struct slurm_command {
    char *program, *conf_setting, *server_setting, *zone_setting;
    const char *argv[SLURM_ARGUMENTS_LIMIT + 1], *environment[5];
    struct child_work work;
};

/* `argv` starts with the command's bare name. `slurm_conf` may be NULL, for Slurm's default. */
void slurm_command_prepare(struct slurm_command *command, const char *bin_directory,
                           const char *slurm_conf, const char *const *argv);
void slurm_command_clear(struct slurm_command *command);
/*
 * The command's output, or NULL if it failed or took too long. Of this process's environment, it
 * gets only the time zone and where Slurm's configuration is.
 */
char *slurm_command_run(const char *bin_directory, const char *const *argv, int limit_ms);
/* The same, but where it fails, `*complaint` says why. */
char *slurm_command_ask(const char *bin_directory, const char *const *argv, int limit_ms,
                        char **complaint);
/* The value of Key=value in what `scontrol show` prints, up to the next space; or NULL. */
char *scontrol_value(const char *output, const char *key);
/* `step` is JOB.STEP. Does nothing without the folder. */
void slurm_cancel(const char *bin_directory, const char *step);
/*
 * How long to wait before a call that any or all of so many nodes may want to make, and after which
 * Slurm ends the others. A few go first, chosen by lot, then eight times as many, and so on.
 */
int slurm_turn_ms(int nodes);
