/* Reads the node's host id as the user will, in a child, since the name service may hang. */
#pragma once

#include "lib/hostid/choice.h"

#include <sys/types.h>

struct hostid_reader {
    uid_t uid;
    gid_t gid;
    const char *common_host; /* one that all nodes reach, each from an address of its own */
    bool wanted;             /* a new id, even if the node's is not flawed */
};

struct hostid_facts hostid_facts_read(struct hostid_reader reader);
bool hostid_file_exists(void);
