/* The socket on which an agent hears from ranks, from an srun inside its step, and from root. */
#pragma once

#include "lib/messages/flat.h"

#include <sys/socket.h>

/* Random, so that nobody can take it first. A variable of the same name leads the ranks to it. */
char *agent_socket_new_name(void);
/* -1 on failure. */
int agent_socket_listen(const char *name);
/* -1 if nobody is waiting, or it is neither this user nor root. */
int agent_socket_accept(int listener, struct ucred *caller);
/* -1 unless a process of that user's listens there. */
int agent_socket_connect(const char *name, uid_t user);
/* Does not wait. */
void agent_socket_tell(const char *name, enum question_kind notice);
/* Tells that user's agent that its tasks have ended. Never waits. */
void agent_socket_dismiss(const char *name, uid_t user);
