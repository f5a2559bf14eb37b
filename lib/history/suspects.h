/*
 * Which nodes keep failing jobs. A node is judged by how many users had a failure that points at
 * it, against how many would by chance, given how those users' jobs fare on other nodes. So neither
 * a faulty program nor a busy node makes a suspect. Only root's records count. Pure.
 */
#pragma once

#include "lib/history/entry.h"
#include "lib/history/table.h"
#include "lib/util/name_index.h"

enum { SUSPECT_USERS = 3 };

struct node_row {
    char *node;
    int64_t jobs, failed; /* the latter only where the failure points at this node alone */
    int users;            /* of those */
    double expected_users, chance;
    bool is_suspect;
};

struct suspects {
    struct node_row *items; /* once ranked, the least likely by chance comes first */
    size_t count;
    struct name_index index;
    size_t latest; /* node, as a file holds one node's entries */
    struct table workloads, shares, visits, failures;
};

struct suspects suspects_create(void);
void suspects_take(const struct entry *entry, void *suspects);
void suspects_rank(struct suspects *suspects);
void suspects_clear(struct suspects *suspects);
