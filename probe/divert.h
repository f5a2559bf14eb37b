/*
 * Puts the probe in front of an MPI's functions without exporting their names, which would mislead
 * a program that tests for them. It changes the address in the MPI's own symbol table, which serves
 * every later lookup, and then each slot that the loader has filled already.
 */
#pragma once

#include "probe/objects.h"

struct diversion {
    const char *name;
    void (*wrapper)(void);
    void (*real)(void); /* set when it is diverted */
};

/*
 * The first file that defines the first name is the one that is diverted. Returns at once if
 * nothing was loaded since the last call with this `seen`.
 */
void divert_new_objects(struct diversion *diversions, size_t count, unsigned long long *seen);
/* Diverts only this one file's calls of another file's function. */
void divert_import(const struct object *object, const char *name, void (*wrapper)(void));
bool divert_has_found_mpi(void);
