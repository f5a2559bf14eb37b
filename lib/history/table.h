/* Small items by key, at 4 to 11 bytes of overhead each, so that ten million fit in memory. */
#pragma once

#include "lib/util/base.h"

struct table {
    size_t item_size;
    size_t key_size; /* an item starts with its key, of at most 8 bytes and without padding */
    void *items;     /* in the order added */
    size_t count;
    uint32_t *slots; /* an item's place and 1, below some bits of its hash; or 0 */
    int slot_bits;
};

/* The place of the item with that key. A new one is zero behind its key, and has the last place. */
size_t table_place(struct table *table, const void *key);
/* The same item, until the next is added. */
void *table_item(struct table *table, const void *key);
void table_clear(struct table *table);
