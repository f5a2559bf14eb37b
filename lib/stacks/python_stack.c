#include "lib/stacks/python_stack.h"

#include "lib/util/text.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char *const LIBRARY_PATHS[] = {"*/site-packages/*", "*/dist-packages/*",
                                            "*/lib/python3.*/*", "*/lib64/python3.*/*",
                                            "<frozen *>"};

struct merge {
    struct stack *stack;
    const char *interpreter;
    const struct python_calls *calls;
    size_t calls_placed;
    bool in_program;
};

bool python_is_library_path(const char *path)
{
    for (size_t i = 0; path && i < COUNT_OF(LIBRARY_PATHS); i++)
        if (fnmatch(LIBRARY_PATHS[i], path, 0) == 0)
            return true;
    return false;
}

/* The script that pip writes to start an installed program says nothing of where that is. */
static bool is_starter_script(const struct python_call *call)
{
    return text_equal(call->function, "<module>") && !text_ends(call->path, ".py") &&
           fnmatch("*/bin/*", call->path, 0) == 0;
}

/* A program with Python linked into it has functions of its own in the same file. */
static bool is_interpreter(const struct frame *frame, const char *interpreter)
{
    if (!text_equal(frame->module, interpreter) || text_starts(frame->function, "PMPI_"))
        return false;
    return text_starts(interpreter, "python") || text_starts(interpreter, "libpython") ||
           !frame->function || text_starts(frame->function, "Py") ||
           text_starts(frame->function, "_Py");
}

/* Its frames only repeat the name of the MPI call. */
static bool is_mpi4py(const struct frame *frame)
{
    return fnmatch("MPI.*so", frame->module, 0) == 0;
}

static bool evaluates(const struct frame *frame)
{
    return text_equal(frame->function, "_PyEval_EvalFrameDefault");
}

static void add(struct stack *stack, const struct frame *frame)
{
    *APPEND(stack) = frame; /* NOLINT(bugprone-sizeof-expression) */
}

static struct frame *frame_of(const struct merge *merge, const struct python_call *call)
{
    AUTO_FREE char *source = text_format("%.*s", NAME_MAX, path_base(call->path));
    if (call->line)
        text_append(&source, ":%d", call->line);
    struct frame *frame = allocate(sizeof *frame);
    *frame = (struct frame){.module = text_copy(merge->interpreter),
                            .function = text_printable(call->function),
                            .source = text_printable(source),
                            .in_program = merge->in_program,
                            .is_python = true,
                            .in_python_library =
                                python_is_library_path(call->path) || is_starter_script(call)};
    return frame;
}

/* Those that one native frame stands for, or all that are left. */
static void place_calls(struct merge *merge, bool all)
{
    while (merge->calls_placed < merge->calls->count) {
        const struct python_call *call = &merge->calls->items[merge->calls_placed++];
        add(merge->stack, frame_of(merge, call));
        if (call->is_entry && !all)
            return;
    }
}

/* Python 3.14 may evaluate in functions without names. Each run of its frames then counts once. */
static bool stands_for_calls(const struct merge *merge, const struct frame *const *item,
                             bool is_named)
{
    if (is_named || !is_interpreter(*item, merge->interpreter) ||
        text_equal((*item)->function, "_start"))
        return evaluates(*item);
    return item == merge->stack->native->items || !is_interpreter(item[-1], merge->interpreter);
}

void python_stack_merge(struct stack *stack, const char *interpreter,
                        const struct python_calls *calls)
{
    if (!calls->count || !stack->count)
        return;
    struct stack *native = allocate(sizeof *native);
    *native = *stack;
    *stack = (struct stack){.native = native};
    struct merge merge = {stack, interpreter, calls};
    /*
     * The two need not fit: the native stack may be cut short or have unnamed frames, and the
     * thread has run on since. So the outermost frame that evaluates takes all that is left.
     */
    const struct frame *const *last = NULL;
    bool is_named = false;
    EACH_IN (item, native)
        is_named |= evaluates(*item);
    EACH_IN (item, native) {
        if (!is_interpreter(*item, interpreter))
            continue;
        merge.in_program |= (*item)->in_program;
        if (!last || stands_for_calls(&merge, item, is_named))
            last = item;
    }
    EACH_IN (item, native) {
        if (!is_interpreter(*item, interpreter) && !is_mpi4py(*item))
            add(stack, *item);
        else if (item == last || stands_for_calls(&merge, item, is_named))
            place_calls(&merge, item == last);
    }
    place_calls(&merge, true);
}

void python_stack_clear(struct stack *stack)
{
    EACH_IN (item, stack) {
        struct frame *frame = (struct frame *)*item;
        if (!stack->native || !frame->is_python)
            continue;
        free(frame->module);
        free(frame->function);
        free(frame->source);
        free(frame);
    }
    if (stack->native)
        free(stack->native->items);
    free(stack->native);
    free(stack->items);
}
