#include "probe/divert.h"

struct table {
    struct diversion *items;
    size_t count;
    bool has_changed;
    struct object mpi;
};

static bool has_found_mpi;

static bool note_loads(const struct object *object, void *loads)
{
    *(unsigned long long *)loads = object->loads + 1;
    return true;
}

static bool divert_symbols(const struct object *object, void *argument)
{
    struct table *table = argument;
    if (!object_function(object, table->items->name))
        return false;
    table->mpi = *object;
    has_found_mpi = true;
    for (struct diversion *one = table->items; one < table->items + table->count; one++) {
        ElfW(Sym) *symbol = object_function(object, one->name);
        ElfW(Addr) ours = (ElfW(Addr))one->wrapper - object->base;
        if (!symbol || symbol->st_value == ours)
            continue;
        one->real = (void (*)(void))(object->base + symbol->st_value);
        table->has_changed |= object_write(object, &symbol->st_value, ours);
    }
    return true;
}

static bool is_address_slot(const ElfW(Rela) * binding)
{
    uint64_t type = ELF64_R_TYPE(binding->r_info);
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
}

static bool divert_slots(const struct object *object, void *argument)
{
    const struct table *table = argument;
    for (size_t kind = 0; kind < COUNT_OF(object->bindings); kind++)
        for (size_t i = 0; object->bindings[kind].items && i < object->bindings[kind].count; i++) {
            const ElfW(Rela) *binding = &object->bindings[kind].items[i];
            ElfW(Addr) *slot = (ElfW(Addr) *)(object->base + binding->r_offset);
            if (!is_address_slot(binding) || !object_holds(&table->mpi, *slot))
                continue;
            for (struct diversion *one = table->items; one < table->items + table->count; one++)
                if (one->real && *slot == (ElfW(Addr))one->real)
                    object_write(object, slot, (ElfW(Addr))one->wrapper);
        }
    return false;
}

/* The loader holds its lock while it initialises libraries, so no two threads are ever here. */
void divert_new_objects(struct diversion *diversions, size_t count, unsigned long long *seen)
{
    unsigned long long loads = 0;
    if (!objects_visit(note_loads, &loads) || loads == *seen)
        return;
    *seen = loads;
    struct table table = {.items = diversions, .count = count};
    if (objects_visit(divert_symbols, &table) && table.has_changed)
        objects_visit(divert_slots, &table);
}

void divert_import(const struct object *object, const char *name, void (*wrapper)(void))
{
    for (size_t kind = 0; kind < COUNT_OF(object->bindings); kind++)
        for (size_t i = 0; object->bindings[kind].items && i < object->bindings[kind].count; i++) {
            const ElfW(Rela) *binding = &object->bindings[kind].items[i];
            const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(binding->r_info)];
            ElfW(Addr) *slot = (ElfW(Addr) *)(object->base + binding->r_offset);
            if (is_address_slot(binding) && *slot != (ElfW(Addr))wrapper &&
                is_same(object->symbol_names + symbol->st_name, name))
                object_write(object, slot, (ElfW(Addr))wrapper);
        }
}

bool divert_has_found_mpi(void)
{
    return has_found_mpi;
}
