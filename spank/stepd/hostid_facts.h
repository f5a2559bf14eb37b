/* Reads the node's host id as the user will, in a child, since the name service may hang. */
#pragma once

#include "spank/stepd/hostid.h"

#include <sys/types.h>

/* Looks for the address only if a new id is `wanted` or the node's is flawed. */
struct hostid_facts hostid_facts_read(uid_t uid, gid_t gid, bool wanted);
