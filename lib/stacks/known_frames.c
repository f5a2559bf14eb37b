#include "lib/stacks/known_frames.h"

#include "lib/stacks/names.h"
#include "lib/stacks/python_stack.h"
#include "lib/stacks/source_lines.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { KNOWN_FRAMES_LIMIT = 20000 };

struct known_frame {
    struct frame frame; /* first, so that a stack's pointer leads back here */
    Dwfl *dwfl;
    Dwarf_Addr address, function_start;
    Dwfl_Module *module;
    bool wants_line;
};

static struct {
    void *tree;
    size_t count;
} known;

static bool defines_profiling_calls(Dwfl_Module *module)
{
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (name && symbol.st_shndx != SHN_UNDEF && strncasecmp(name, "pmpi", 4) == 0)
            return true;
    }
    return false;
}

/* A user's library may be called libmpisomething, but only an MPI defines PMPI's functions. */
static bool is_mpi(Dwfl_Module *module)
{
    static bool answers[] = {false, true};
    void **answer = NULL;
    const char *name = dwfl_module_info(module, &answer, NULL, NULL, NULL, NULL, NULL, NULL);
    /* Open MPI 6 has all but its calls' outermost functions there. */
    if (text_starts(name, "libopen_mpi."))
        return true;
    if (!*answer)
        *answer = &answers[text_starts(name, "libmpi") && defines_profiling_calls(module)];
    return *(bool *)*answer;
}

static int by_address(const void *left, const void *right)
{
    const struct known_frame *a = left;
    const struct known_frame *b = right;
    int order = compare_numbers((uintptr_t)a->dwfl, (uintptr_t)b->dwfl);
    return order ? order : compare_numbers(a->address, b->address);
}

static void name_function(struct known_frame *entry)
{
    GElf_Off offset = 0;
    const char *symbol = dwfl_module_addrinfo(entry->module, entry->address, &offset,
                                              &(GElf_Sym){0}, NULL, NULL, NULL);
    entry->function_start = entry->address - (symbol ? offset : 0);
    text_replace(&entry->frame.function, name_for_people(symbol, entry->frame.source));
}

const struct frame *known_frame_at(Dwfl *dwfl, const char *program, Dwarf_Addr address)
{
    struct known_frame key = {.dwfl = dwfl, .address = address, .function_start = address};
    struct known_frame **found = tfind(&key, &known.tree, by_address);
    if (found)
        return &(*found)->frame;
    struct known_frame *entry = allocate(sizeof *entry);
    *entry = key;
    entry->module = dwfl_addrmodule(dwfl, address);
    const char *path = NULL;
    const char *name = dwfl_module_info(entry->module, NULL, NULL, NULL, NULL, NULL, &path, NULL);
    entry->frame.module = text_printable(name ? name : "?");
    if (name) {
        entry->frame.in_mpi = is_mpi(entry->module);
        entry->frame.in_program = text_equal(name, path_base(program));
        entry->frame.in_python_library = python_is_library_path(path);
        entry->wants_line = !entry->frame.in_mpi && !text_starts(name, "libc.");
        name_function(entry);
    }
    known.count++;
    must(tsearch(entry, &known.tree, by_address));
    return &entry->frame;
}

const struct frame *known_function_at(Dwfl *dwfl, const char *program, Dwarf_Addr address)
{
    const struct known_frame *entry = (const void *)known_frame_at(dwfl, program, address);
    return known_frame_at(dwfl, program, entry->function_start);
}

static void forget_frame(void *argument)
{
    struct known_frame *entry = argument;
    free(entry->frame.module);
    free(entry->frame.function);
    free(entry->frame.source);
    free(entry);
}

void known_frames_trim(void)
{
    if (known.count > KNOWN_FRAMES_LIMIT) {
        tdestroy(known.tree, forget_frame);
        memset(&known, 0, sizeof known);
    }
}

/*
 * A computing rank keeps coming to new addresses, so those are looked up only now and then.
 * The places that call MPI or that block are few, and are what a hang's report shows.
 */
void known_frames_add_lines(const struct stacks *stacks, int64_t budget)
{
    struct line_questions questions = {0};
    bool are_due = source_lines_are_due();
    EACH_IN (stack, stacks) {
        bool is_wanted = are_due || stack->is_blocked;
        EACH_IN (frame, stack) {
            if ((*frame)->is_python)
                continue;
            struct known_frame *entry = (struct known_frame *)*frame;
            is_wanted |= entry->frame.in_mpi || text_starts(entry->frame.function, "PMPI_");
            if (is_wanted && entry->wants_line)
                *APPEND(&questions) =
                    (struct line_question){entry->module, entry->address, entry, NULL};
            entry->wants_line &= !is_wanted;
        }
    }
    if (questions.count)
        source_lines_find(&questions, budget);
    EACH_IN (question, &questions) {
        struct known_frame *entry = question->asker;
        entry->frame.source = question->source;
        name_function(entry);
    }
    free(questions.items);
}
