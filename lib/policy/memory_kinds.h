/* The syntax of MPI 4.1's memory allocation kinds: kind[:restrictor...][,kind...]. */
#pragma once

/* MPICH copies the value into 1024 bytes and adds no terminator. */
enum { MEMORY_KINDS_LIMIT = 1000 };

/* Returns NULL, or a message that lists the valid kinds. */
char *memory_kinds_problem(const char *list);
