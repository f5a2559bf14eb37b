/* The libraries that the dynamic loader would give a program, found without running anything. */
#pragma once

#include "lib/program/elf_file.h"
#include "lib/util/text_map.h"

struct library {
    char *name;            /* as it was asked for */
    struct elf_file *file; /* NULL if there is none */
    size_t needed_by;      /* an index; the program, at 0, names itself */
    bool preloaded;
    bool opened; /* with dlopen, itself or what needs it */
};

struct linkage {
    struct library *items; /* in the order of loading */
    size_t count;
    const char *doubt; /* why the loader may see things otherwise, or NULL */
};

/* Takes over `program`. */
struct linkage linkage_resolve(struct elf_file *program, const struct text_map *environment);
/* A library as dlopen would find it from `caller`, which may be NULL; NULL if there is none. */
struct elf_file *linkage_search(const char *name, const struct elf_file *caller,
                                const struct text_map *environment);
/* The first library found whose name starts so, or NULL. */
const struct elf_file *linkage_find(const struct linkage *linkage, const char *name_start);
void linkage_clear(struct linkage *linkage);
