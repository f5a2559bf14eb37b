#include "lib/stacks/names.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>

/* Loaded only now, as every agent would otherwise take a millisecond longer to start. */
static char *demangle(const char *name)
{
    static char *(*function)(const char *name, char *room, size_t *size, int *status);
    void *library = function ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    if (library)
        *(void **)&function = dlsym(library, "__cxa_demangle");
    return function ? function(name, NULL, NULL, &(int){0}) : NULL;
}

static char *fortran_name(const char *name, const char *source)
{
    const char *gnu = text_starts(name, "__") ? strstr(name, "_MOD_") : NULL;
    const char *intel = text_ends(name, "_") ? strstr(name, "_mp_") : NULL;
    const char *suffix = source ? strrchr(source, '.') : NULL;
    if (gnu && gnu > name + 2)
        return text_format("%.*s::%s", (int)(gnu - name - 2), name + 2, gnu + 5);
    if (intel && intel[4])
        return text_format("%.*s::%.*s", (int)(intel - name), name, (int)strlen(intel + 5),
                           intel + 4);
    if (text_equal(name, "MAIN__"))
        return text_copy("MAIN");
    bool decorated = suffix && tolower((unsigned char)suffix[1]) == 'f' && text_ends(name, "_");
    return text_format("%.*s", (int)strlen(name) - decorated, name);
}

char *name_for_people(const char *symbol, const char *source)
{
    if (!symbol)
        return NULL;
    /* Behind these stand a symbol's version, or the compiler's mark on a copy of a function. */
    AUTO_FREE char *bare = text_before(symbol, "@.");
    AUTO_FREE char *name = text_starts(bare, "_Z") ? demangle(bare) : NULL;
    if (!name)
        name = fortran_name(bare, source);
    return text_printable(name);
}

char *name_of_mpi_call(const char *function)
{
    static const char *const suffixes[] = {"_", "_", "_f08ts", "_f08", "_f"};
    bool is_binding = text_starts(function, "ompi_") && text_ends(function, "_f");
    if (!function)
        return NULL;
    /* Open MPI's MPI_Finalize jumps here, and so leaves no frame of its own. */
    if (text_equal(function, "ompi_mpi_finalize"))
        return text_copy("MPI_Finalize");
    const char *rest = function + (is_binding || tolower((unsigned char)*function) == 'p');
    if (strncasecmp(rest, "mpi_", 4) != 0 || !isalpha((unsigned char)rest[4]))
        return NULL;
    char *name = text_format("MPI_%s", rest + 4);
    for (char *at = name + 4; *at; at++)
        *at = (char)(at == name + 4 ? toupper : tolower)((unsigned char)*at);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_ends(name, suffixes[i]))
            name[strlen(name) - strlen(suffixes[i])] = '\0';
    return name;
}

/* A program's own function may be called mpi_something, but not PMPI_something. */
char *frame_mpi_call(const struct frame *frame)
{
    return frame->in_mpi || text_starts(frame->function, "PMPI_")
               ? name_of_mpi_call(frame->function)
               : NULL;
}

static bool is_start_up(const struct frame *frame)
{
    return text_starts(frame->module, "libc.") || text_starts(frame->module, "libpthread") ||
           text_starts(frame->function, "__libc_start") || text_equal(frame->function, "_start");
}

/* Returns where the program's own frames begin. */
static size_t find_call(struct place *place, const struct stack *stack)
{
    size_t first_own = 0;
    const char *pmix_call = NULL;
    size_t after_pmix = 0;
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = stack->items[i];
        AUTO_FREE char *call = frame_mpi_call(frame);
        if (call)
            text_replace(&place->call, text_copy(call));
        if (call || frame->in_mpi)
            first_own = i + 1;
        if (list_has("PMIx_Get,PMIx_Fence", frame->function)) {
            pmix_call = frame->function;
            after_pmix = i + 1;
        }
    }
    if (first_own && !place->call)
        place->call = text_copy(UNNAMED_MPI_CALL);
    *(first_own ? &place->waits : &place->call) = text_copy(pmix_call);
    return first_own ? first_own : after_pmix;
}

/* Where the user's own frames begin, if Python's libraries come before them; or else `first`. */
static size_t skip_python_libraries(const struct stack *stack, size_t first)
{
    for (size_t i = first; stack->native && i < stack->count; i++)
        if (stack->items[i]->source && !stack->items[i]->in_python_library)
            return i;
    return first;
}

void place_from_stack(struct place *place, const struct stack *stack)
{
    size_t first = find_call(place, stack);
    /* From glibc 2.41, these stand below each blocking call. */
    while (first + 1 < stack->count &&
           list_has("__syscall_cancel_arch,__internal_syscall_cancel,__syscall_cancel",
                    stack->items[first]->function))
        first++;
    size_t first_own = skip_python_libraries(stack, first);
    size_t end = stack->count;
    /* A stripped program's _start has no name, but lies outside the C library's start-up. */
    if (end > first + 1 && !stack->items[end - 1]->function && is_start_up(stack->items[end - 2]))
        end--;
    while (end > first + 1 && is_start_up(stack->items[end - 1]))
        end--;
    for (size_t i = first; i < end; i++) {
        const struct frame *frame = stack->items[i];
        /* The line that a computing rank is on changes from moment to moment. */
        char *shown =
            frame->source && i == 0 ? text_before(frame->source, ":") : text_copy(frame->source);
        char *name = text_copy(frame->function ? frame->function : frame->module);
        /* A table leads with the first frame that has a source, so a library's joins its name. */
        if (shown && i < first_own) {
            text_append(&name, " (%s)", shown);
            text_replace(&shown, NULL);
        }
        *APPEND(&place->frames) = (struct place_frame){name, shown};
    }
}
