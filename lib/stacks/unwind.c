/*
 * Every process maps a library at another address, and libdw knows one address for each. So each
 * file is loaded once, at an address of ours, and code addresses are translated as they are read.
 */
#include "lib/stacks/unwind.h"

#include "lib/stacks/known_frames.h"
#include "lib/stacks/maps.h"
#include "lib/stacks/memory_budget.h"
#include "lib/stacks/python_binary.h"
#include "lib/stacks/python_stack.h"
#include "lib/stacks/python_threads.h"
#include "lib/util/fields.h"
#include "lib/util/files.h"
#include "lib/util/paths.h"
#include "lib/util/process.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FRAMES_LIMIT = 200 };
/* Above any real address, so that what is not translated matches no file. */
static const uint64_t FIRST_BASE = 1ULL << 57, BASE_STEP = 1ULL << 36;

struct shift {
    uint64_t start, end, by;
};

/* One for each program, as two that are not position-independent would overlap. */
struct program_tables {
    char *path;
    Dwfl *dwfl;
    json_object *bases;
    bool attached;
};

static struct {
    struct program_tables *items;
    size_t count;
} programs;

/* What is being unwound. */
static struct {
    const struct capture *capture;
    struct program_tables *tables;
    struct maps maps;
    struct {
        struct shift *items;
        size_t count;
    } shifts;
    Dwarf_Addr addresses[FRAMES_LIMIT];
    size_t depth;
} now;

static uint64_t translate(uint64_t value)
{
    EACH_IN (shift, &now.shifts)
        if (value >= shift->start && value < shift->end)
            return value + shift->by;
    return value;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *unused)
{
    const struct capture *capture = now.capture;
    uint64_t offset = address - capture->registers[STACK_POINTER] - capture->stack_gap;
    if (offset < capture->stack_size && offset + sizeof *word <= capture->stack_size)
        memcpy(word, capture->stack + offset, sizeof *word);
    else if (pread(capture->memory, word, sizeof *word, (off_t)address) != sizeof *word)
        return false;
    *word = translate(*word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *unused)
{
    Dwarf_Word registers[REGISTERS_LIMIT];
    for (unsigned i = 0; i < now.capture->register_count; i++)
        registers[i] = translate(now.capture->registers[i]);
    dwfl_thread_state_register_pc(thread, translate(now.capture->pc));
    if (!now.capture->register_count)
        return dwfl_thread_state_registers(thread, STACK_POINTER, 1,
                                           &now.capture->registers[STACK_POINTER]);
    return dwfl_thread_state_registers(thread, 0, now.capture->register_count, registers);
}

static pid_t no_next_thread(Dwfl *dwfl, void *unused, void **thread)
{
    return 0;
}

static bool any_thread(Dwfl *dwfl, pid_t id, void *unused, void **thread)
{
    return true;
}

static struct program_tables *tables_for(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    EACH_IN (tables, &programs)
        if (text_equal(tables->path, path))
            return tables;
    struct program_tables *tables = APPEND(&programs);
    *tables = (struct program_tables){text_copy(path), must(dwfl_begin(&callbacks)),
                                      json_object_new_object(), false};
    return tables;
}

/* The kernel gives every process the same vDSO, in which spinning ranks often read the clock. */
static int copy_of_vdso(const struct mapping *mapping)
{
    int file = memfd_create("vdso", MFD_CLOEXEC);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    descriptor_write(file, (const char *)getauxval(AT_SYSINFO_EHDR), mapping->end - mapping->start);
    return file;
}

/* Our address for the start of the file; 0 if it cannot be read. */
static uint64_t base_of(const struct mapping *first, pid_t pid)
{
    struct program_tables *tables = now.tables;
    AUTO_FREE char *key = text_format("%llu %s", (unsigned long long)first->inode, first->path);
    if (field(tables->bases, key))
        return (uint64_t)field_number(tables->bases, key, 0);
    /* These paths hold also for a program that was rebuilt, or that runs in a container. */
    AUTO_FREE char *path = text_equal(first->path, tables->path)
                               ? text_format("/proc/%d/exe", pid)
                               : text_format("/proc/%d/root%s", pid, first->path);
    Dwarf_Addr base = FIRST_BASE + BASE_STEP * (uint64_t)json_object_object_length(tables->bases);
    dwfl_report_begin_add(tables->dwfl);
    Dwfl_Module *module =
        dwfl_report_elf(tables->dwfl, path_base(first->path), path,
                        *first->path == '/' ? -1 : copy_of_vdso(first), base, false);
    dwfl_report_end(tables->dwfl, NULL, NULL);
    base = 0;
    dwfl_module_info(module, NULL, &base, NULL, NULL, NULL, NULL, NULL);
    put_number(tables->bases, key, (int64_t)base);
    return base;
}

static void map_process(pid_t pid)
{
    maps_clear(&now.maps);
    now.maps = maps_read(pid);
    const struct mapping *first = NULL;
    now.shifts.count = 0;
    EACH_IN (mapping, &now.maps) {
        if (*mapping->path != '/' && !text_equal(mapping->path, "[vdso]"))
            continue;
        if (!first || !text_equal(first->path, mapping->path))
            first = mapping;
        uint64_t base = mapping->executable && first->offset == 0 ? base_of(first, pid) : 0;
        if (base)
            *APPEND(&now.shifts) =
                (struct shift){mapping->start, mapping->end, base - first->start};
    }
}

static int take_frame(Dwfl_Frame *state, void *unused)
{
    Dwarf_Addr address = 0;
    bool interrupted = false;
    if (!dwfl_frame_pc(state, &address, &interrupted))
        return DWARF_CB_ABORT;
    /* A return address lies behind its call, perhaps on the next line. */
    now.addresses[now.depth++] = address - !interrupted;
    return now.depth < FRAMES_LIMIT ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void find_addresses(const struct capture *capture, int64_t budget)
{
    static const Dwfl_Thread_Callbacks callbacks = {no_next_thread, any_thread, read_word,
                                                    set_registers,  NULL,       NULL};
    AUTO_FREE char *program = capture->trouble ? NULL : process_program(capture->pid);
    now.depth = 0;
    if (!program)
        return;
    now.capture = capture;
    now.tables = tables_for(program);
    map_process(capture->pid);
    if (!now.tables->attached)
        now.tables->attached = dwfl_attach_state(now.tables->dwfl, NULL, 1, &callbacks, NULL);
    /* For code without .eh_frame, libdw unpacks all of the file's debug information. */
    struct rlimit usual = memory_budget_impose(budget);
    if (now.tables->attached)
        dwfl_getthread_frames(now.tables->dwfl, capture->thread, take_frame, NULL);
    setrlimit(RLIMIT_DATA, &usual);
}

static bool may_be_python(const char *module)
{
    return text_starts(module, "libpython") || text_starts(module, "python") ||
           text_equal(module, path_base(now.tables->path));
}

/* The interpreter is sought in the process, as a stack that is cut short may not reach it. */
static void add_python_frames(struct stack *stack)
{
    EACH_IN (shift, &now.shifts) {
        Dwfl_Module *module = dwfl_addrmodule(now.tables->dwfl, shift->start + shift->by);
        const char *name = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
        struct python python;
        if (!may_be_python(name) || !python_open(&python, module, shift->by, now.capture->memory))
            continue;
        uint64_t thread = python_thread_of(&python, now.capture, &now.maps);
        if (!thread)
            continue;
        AUTO_FREE char *interpreter = text_printable(name);
        CLEANUP(python_calls_clear) struct python_calls calls = python_calls_read(&python, thread);
        python_stack_merge(stack, interpreter, &calls);
        return;
    }
}

struct stacks unwind(const struct captures *captures, int64_t budget)
{
    struct stacks stacks = {0};
    known_frames_trim();
    EACH_IN (capture, captures) {
        struct stack *stack = APPEND(&stacks);
        find_addresses(capture, budget);
        for (size_t i = 0; i < now.depth; i++) {
            const struct program_tables *tables = now.tables;
            const struct frame *frame =
                i == 0 && !capture->has_failed
                    ? known_function_at(tables->dwfl, tables->path, now.addresses[i])
                    : known_frame_at(tables->dwfl, tables->path, now.addresses[i]);
            if (!text_equal(frame->module, PROBE_NAME))
                *APPEND(stack) = frame; /* NOLINT(bugprone-sizeof-expression) */
        }
        if (stack->count)
            add_python_frames(stack);
        stack->is_blocked = !capture->register_count;
    }
    known_frames_add_lines(&stacks, budget);
    return stacks;
}

void stacks_clear(struct stacks *stacks)
{
    EACH_IN (stack, stacks)
        python_stack_clear(stack);
    free(stacks->items);
}
