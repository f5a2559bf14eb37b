/* Whether a node's host id is flawed, and so likely to equal others', and which its tasks get. */
#pragma once

#include "lib/policy/plan.h"

struct hostid_facts {
    bool known;        /* false if the name service did not answer in time */
    uint32_t id;       /* gethostid(), as the user */
    int64_t file_size; /* of /etc/hostid; -1 where the user cannot read it */
    uint32_t address;  /* the IPv4 address that faces the other nodes, in network order, or 0 */
    bool needs_etc;    /* there is no file to cover, and the user may write to /etc itself */
};

struct hostid_choice {
    uint32_t id; /* what the tasks will see */
    bool replace;
    bool comparable; /* srun should look for other nodes with this id */
};

/* Why the id is flawed, or NULL. */
const char *hostid_flaw(const struct hostid_facts *facts);
struct hostid_choice hostid_decide(struct plan *plan, const struct hostid_facts *facts,
                                   bool several_nodes);
