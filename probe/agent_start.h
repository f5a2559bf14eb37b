/* Under `mpi-diag run`, starts this host's agent. Whoever binds its socket first does so. */
#pragma once

#include "probe/system.h"

#include <sys/un.h>

/* False if the name is taken, or no process can be made. The socket is listening on return. */
bool agent_start(const struct sockaddr_un *address, size_t size);
