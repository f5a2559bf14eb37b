/*
 * Tells a signal that was sent to this process alone from one that the command got too, as from a
 * terminal or from Slurm. A child that stands beside the command sees only the latter.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int link;
};

/* With all signals blocked. `own_words` is this process's argv, and `command` a later part of it.
 */
struct witness witness_start(char **own_words, char **command);
bool witness_got(const struct witness *witness, int number);
void witness_stop(const struct witness *witness);
