/* All that can be known of a task's program before it runs. */
#pragma once

#include "lib/program/command_line.h"
#include "lib/program/mpi.h"
#include "lib/slurm/launchers.h"

struct program {
    struct command_line line;
    char *unseen;           /* why it was not inspected, or NULL */
    bool is_launcher;       /* it starts the ranks, as mpirun does */
    bool ignores_preloads;  /* it is static, or setuid */
    struct linkage linkage; /* empty where it was not inspected */
    struct mpis mpis;
    const struct mpi *mpi; /* the one that its calls reach; NULL if none can be seen */
    /* The Open MPI that a hidden program would find first. */
    struct linkage guess_linkage;
    struct mpis guesses;
    bool guessed;
};

#define AUTO_PROGRAM CLEANUP(program_clear)

/* `may_change` names what can still alter the program, or is NULL. */
struct program program_inspect(const struct strings *argv, struct text_map *environment,
                               const char *may_change);
/* For a program whose files must not be touched. */
struct program program_unread(const struct strings *argv, const char *reason);
void program_clear(struct program *program);

/* Whether the program, or a library of its other than the MPI's own, imports the function. */
bool program_calls_mpi(const struct program *program, const char *function);
/* The program's Open MPI or, where no MPI can be seen, the first one to be found; or NULL. */
const struct mpi *program_open_mpi(struct program *program, const struct text_map *environment);
/* The MPI itself or its bindings, and no library of a user's that has a like name. */
bool is_part_of_mpi(const struct elf_file *file);
