/* A thread's call stack, with a name for each frame. */
#pragma once

#include "lib/util/base.h"

struct frame {
    char *module;
    char *function, *source; /* either may be NULL; there is no source inside the MPI */
    bool in_mpi, in_program; /* the latter is the executable itself */
    bool is_python;          /* a Python function, with the interpreter as its module */
    bool in_python_library;  /* of the standard library or an installed package, native or not */
};

struct stack {
    const struct frame **items; /* innermost first, and borrowed but for Python's */
    size_t count;
    struct stack *native; /* as it was unwound, if Python frames have been put in; or NULL */
    bool is_blocked;      /* in a system call */
};

struct stacks {
    struct stack *items;
    size_t count;
};
