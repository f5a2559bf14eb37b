/* The files that the loader has mapped into this process, and their symbols. */
#pragma once

#include "probe/system.h"

#include <link.h>

struct object {
    ElfW(Addr) base;
    const char *name; /* empty for the program itself */
    const ElfW(Phdr) * segments;
    int segment_count;
    unsigned long long loads; /* grows with each file that is loaded; always 0 for musl's first */
    ElfW(Sym) * symbols;
    const char *symbol_names;
    const uint32_t *gnu_hash, *old_hash;
    struct relocations {
        const ElfW(Rela) * items;
        size_t count;
    } bindings[2]; /* those that name a symbol: of data, and of calls */
};

/* In the order of loading, until `visit` returns true. Then so does this. */
bool objects_visit(bool (*visit)(const struct object *object, void *context), void *context);
/* The function of that name that the object defines, or NULL. */
ElfW(Sym) * object_function(const struct object *object, const char *name);
bool object_holds(const struct object *object, uintptr_t address);
/* Writes a word, even to a page that is read-only, and leaves its protection as it was. */
bool object_write(const struct object *object, ElfW(Addr) * place, ElfW(Addr) value);
