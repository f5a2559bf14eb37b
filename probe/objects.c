#include "probe/objects.h"

#include <sys/mman.h>

#pragma weak dl_iterate_phdr

enum { PAGE = 4096 };

struct visit {
    bool (*visit)(const struct object *object, void *context);
    void *context;
};

/* The loader may or may not have made the dynamic section's addresses absolute. */
static void *address_in(const struct object *object, const ElfW(Dyn) * entry)
{
    return (void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < object->base ? object->base : 0));
}

static void read_dynamic(struct object *object, const ElfW(Dyn) * entry)
{
    size_t relative = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            object->symbols = address_in(object, entry);
        if (entry->d_tag == DT_STRTAB)
            object->symbol_names = address_in(object, entry);
        if (entry->d_tag == DT_GNU_HASH || entry->d_tag == DT_HASH)
            *(entry->d_tag == DT_HASH ? &object->old_hash : &object->gnu_hash) =
                address_in(object, entry);
        if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
            object->bindings[entry->d_tag == DT_JMPREL].items = address_in(object, entry);
        if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
            object->bindings[entry->d_tag == DT_PLTRELSZ].count =
                entry->d_un.d_val / sizeof(ElfW(Rela));
        if (entry->d_tag == DT_RELACOUNT)
            relative = entry->d_un.d_val;
    }
    /* Those that name no symbol come first, and are most of them. */
    if (relative <= object->bindings[0].count) {
        object->bindings[0].items += relative;
        object->bindings[0].count -= relative;
    }
}

static int visit_one(struct dl_phdr_info *info, size_t size, void *argument)
{
    const struct visit *visit = argument;
    struct object object = {.base = info->dlpi_addr,
                            .name = info->dlpi_name ? info->dlpi_name : "",
                            .segments = info->dlpi_phdr,
                            .segment_count = info->dlpi_phnum,
                            .loads = info->dlpi_adds};
    for (int i = 0; i < object.segment_count; i++)
        if (object.segments[i].p_type == PT_DYNAMIC)
            read_dynamic(&object, (const ElfW(Dyn) *)(object.base + object.segments[i].p_vaddr));
    return visit->visit(&object, visit->context);
}

bool objects_visit(bool (*visit)(const struct object *object, void *context), void *context)
{
    return dl_iterate_phdr && dl_iterate_phdr(visit_one, &(struct visit){visit, context}) != 0;
}

static bool defines(const struct object *object, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
           is_same(object->symbol_names + symbol->st_name, name);
}

/* The table has four counts, a Bloom filter, the buckets, and chains whose last entry is odd. */
static uint32_t find_by_gnu_hash(const struct object *object, const char *name)
{
    const uint32_t *table = object->gnu_hash;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *chains = buckets + table[0];
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    for (uint32_t index = table[0] ? buckets[hash % table[0]] : 0; index && index >= table[1];
         index = chains[index - table[1]] & 1 ? 0 : index + 1)
        if (defines(object, index, name))
            return index;
    return 0;
}

/* The table has two counts, the buckets, and for each symbol the next in its chain. */
static uint32_t find_by_old_hash(const struct object *object, const char *name)
{
    const uint32_t *table = object->old_hash;
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0xfffffff;
    }
    uint32_t index = table[0] ? table[2 + hash % table[0]] : 0;
    while (index && !defines(object, index, name))
        index = table[2 + table[0] + index];
    return index;
}

ElfW(Sym) * object_function(const struct object *object, const char *name)
{
    if (!object->symbols || !object->symbol_names || (!object->gnu_hash && !object->old_hash))
        return NULL;
    uint32_t index = (object->gnu_hash ? find_by_gnu_hash : find_by_old_hash)(object, name);
    return index ? &object->symbols[index] : NULL;
}

static const ElfW(Phdr) *
    segment_with(const struct object *object, unsigned type, uintptr_t address)
{
    for (const ElfW(Phdr) *at = object->segments; at < object->segments + object->segment_count;
         at++)
        if (at->p_type == type && address - object->base - at->p_vaddr < at->p_memsz)
            return at;
    return NULL;
}

bool object_holds(const struct object *object, uintptr_t address)
{
    return segment_with(object, PT_LOAD, address);
}

/* After relocating, the loader protects those pages that lie wholly before the region's end. */
static bool is_made_read_only(const struct object *object, uintptr_t page)
{
    for (const ElfW(Phdr) *at = object->segments; at < object->segments + object->segment_count;
         at++)
        if (at->p_type == PT_GNU_RELRO && page >= (object->base + at->p_vaddr) / PAGE * PAGE &&
            page < (object->base + at->p_vaddr + at->p_memsz) / PAGE * PAGE)
            return true;
    return false;
}

bool object_write(const struct object *object, ElfW(Addr) * place, ElfW(Addr) value)
{
    const ElfW(Phdr) *segment = segment_with(object, PT_LOAD, (uintptr_t)place);
    uintptr_t page = (uintptr_t)place / PAGE * PAGE;
    if (!segment || (uintptr_t)place % sizeof *place)
        return false;
    bool is_writable = (segment->p_flags & PF_W) && !is_made_read_only(object, page);
    int usual = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    if (!is_writable && SYSTEM_CALL(SYS_mprotect, page, PAGE, usual | PROT_WRITE) < 0)
        return false;
    __atomic_store_n(place, value, __ATOMIC_RELEASE);
    if (!is_writable)
        SYSTEM_CALL(SYS_mprotect, page, PAGE, usual);
    return true;
}
