/* What a program or shared library says of itself. Texts live as long as the file is open. */
#pragma once

#include "lib/util/text.h"

#include <gelf.h>

struct version_need {
    const char *library, *version;
};

struct elf_file {
    char *path;
    Elf *elf;
    bool foreign; /* built for another processor than this program was */
    const char *interpreter, *soname, *rpath, *runpath;
    struct strings needed, versions;
    struct {
        struct version_need *items;
        size_t count;
    } version_needs;
    Elf_Data *symbols, *constants;
    size_t symbol_count, symbol_names;
    unsigned isa_levels; /* x86-64's: bit 0 is the baseline, and bit 3 is v4 */
    char *build_id;
};

/* NULL if it cannot be read, and `*problem` then completes "it is ...". */
struct elf_file *elf_file_open(const char *path, const char **problem);
void elf_file_close(struct elf_file *file);

bool elf_file_exports(const struct elf_file *file, const char *name);
bool elf_file_imports(const struct elf_file *file, const char *name);
/* Whether it imports the MPI function, named like "win_create", in C's or any Fortran spelling. */
bool elf_file_calls_mpi(const struct elf_file *file, const char *function);
/* What follows `prefix` in each export that starts with it. */
struct strings elf_file_exports_after(const struct elf_file *file, const char *prefix);
/* The value of an exported character array, or NULL. */
const char *elf_file_text_of(const struct elf_file *file, const char *name);
/* The value of an exported 32-bit number, or 0. */
uint32_t elf_file_number_of(const struct elf_file *file, const char *name);
/* The first string constant after `previous` (or NULL) that contains `part`; or NULL. */
const char *elf_file_constant(const struct elf_file *file, const char *part, const char *previous);
/* Equal for copies of one build. */
char *elf_file_identity(const struct elf_file *file);
