/* The socket on which an agent hears from ranks, from an srun inside its step, and from root. */
#pragma once

#include "lib/messages/flat.h"

#include <sys/socket.h>

/* Random, so that nobody can take it first. It is also that of the variable which leads ranks
 * there. */
char *agent_socket_new_name(void);
/* -1 on failure. */
int agent_socket_listen(const char *name);
/* -1 if nobody is waiting, or it is neither this user nor root. */
int agent_socket_accept(int listener, struct ucred *caller);
/* Sends a notice, and waits for at most `wait_ms` until the agent has acted on it. */
void agent_socket_tell(const char *name, const struct question *notice, int wait_ms);
