/* Writes a program or library that has just what mpi-diag reads of one, and cannot run. */
#pragma once

/* Lists have spaces between their items. */
struct made_elf {
    const char *name; /* of the file, and its soname */
    const char *loader, *needs, *imports, *exports;
    const char *constants;     /* with | between them; each export has the first for its value */
    const char *has_version;   /* of its symbols */
    const char *needs_version; /* of the first library that it needs */
    const char *build_id;
    int isa_level;
};

void made_elf_write(const struct made_elf *file, const char *path);
