#include "lib/history/table.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOT_BITS = 8 };

static char *item_at(const struct table *table, size_t place)
{
    return (char *)table->items + place * table->item_size;
}

static uint64_t hash_of(const struct table *table, const void *key)
{
    static const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t number = 0;
    memcpy(&number, key, table->key_size);
    number *= golden_ratio;
    return (number ^ number >> 32) * golden_ratio;
}

static uint32_t place_mask(const struct table *table)
{
    return (uint32_t)((1ULL << table->slot_bits) - 1);
}

/* The bits of a slot that the place leaves free tell most other keys apart, with no cache miss. */
static uint32_t mark_of(const struct table *table, uint64_t hash)
{
    return (uint32_t)hash & ~place_mask(table);
}

/* The key's slot, or the empty one that it would take. */
static uint32_t *slot_of(const struct table *table, const void *key, uint64_t hash)
{
    uint32_t mask = place_mask(table);
    for (size_t at = hash >> (64 - table->slot_bits);; at = (at + 1) & mask) {
        uint32_t *slot = &table->slots[at];
        if (!*slot || ((*slot & ~mask) == mark_of(table, hash) &&
                       memcmp(item_at(table, (*slot & mask) - 1), key, table->key_size) == 0))
            return slot;
    }
}

/* The slots are made anew from the items, so the old and the new never take memory together. */
static void grow(struct table *table)
{
    free(table->slots);
    table->slot_bits = larger(table->slot_bits + 1, FIRST_SLOT_BITS);
    table->slots = allocate(sizeof *table->slots << table->slot_bits);
    for (size_t place = 0; place < table->count; place++) {
        const char *item = item_at(table, place);
        uint64_t hash = hash_of(table, item);
        *slot_of(table, item, hash) = mark_of(table, hash) | ((uint32_t)place + 1);
    }
}

size_t table_place(struct table *table, const void *key)
{
    if (!table->slots || table->count >= ((size_t)3 << table->slot_bits) / 4)
        grow(table);
    uint64_t hash = hash_of(table, key);
    uint32_t *slot = slot_of(table, key, hash);
    if (!*slot) {
        table->items = array_grow(table->items, table->count, table->item_size);
        memcpy(item_at(table, table->count), key, table->key_size);
        *slot = mark_of(table, hash) | (uint32_t)++table->count;
    }
    return (*slot & place_mask(table)) - 1;
}

void *table_item(struct table *table, const void *key)
{
    size_t place = table_place(table, key);
    return item_at(table, place);
}

void table_clear(struct table *table)
{
    free(table->items);
    free(table->slots);
    *table = (struct table){table->item_size, table->key_size};
}
