#include "lib/policy/memory_kinds.h"

#include "lib/util/text.h"

#include <string.h>

/* MPI 4.1 defines the first two, and its side document on memory kinds the others. */
static const struct {
    const char *name, *restrictors;
} kinds[] = {
    {"system", ""},
    {"mpi", "alloc_mem,win_allocate,win_allocate_shared"},
    {"cuda", "host,device,managed"},
    {"rocm", "host,device,managed"},
    {"level_zero", "host,device,shared"},
};

static bool kind_is_valid(char *entry)
{
    const char *name = strsep(&entry, ":");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!text_equal(name, kinds[i].name))
            continue;
        while (entry)
            if (!list_has(kinds[i].restrictors, strsep(&entry, ":")))
                return false;
        return true;
    }
    return false;
}

char *memory_kinds_problem(const char *list)
{
    if (strlen(list) > MEMORY_KINDS_LIMIT)
        return text_format("the memory kinds are longer than %d characters", MEMORY_KINDS_LIMIT);
    AUTO_FREE char *copy = text_copy(list);
    for (char *rest = copy; rest;) {
        char *entry = strsep(&rest, ",");
        AUTO_FREE char *shown = text_printable(entry);
        if (kind_is_valid(entry))
            continue;
        char *message = text_format("'%s' is no memory kind. Write KIND[:RESTRICTOR], separated by "
                                    "commas and without spaces. Valid kinds: %s",
                                    shown, kinds[0].name);
        for (size_t i = 1; i < COUNT_OF(kinds); i++)
            text_append(&message, ", %s (%s)", kinds[i].name, kinds[i].restrictors);
        return message;
    }
    return NULL;
}
