/* A connection to the step's agent. Every call ends by the deadline, and is safe in a handler. */
#pragma once

#include "lib/messages/flat_layout.h"
#include "probe/system.h"

struct link {
    long socket;
    int64_t deadline;
};

/* Remembers the nearest agent that the environment names and that is running, or can be started. */
bool agent_find(struct link *link, int limit_ms);
/* To the same agent again. */
bool agent_connect(struct link *link, int limit_ms);
void agent_disconnect(const struct link *link);
/* One message: the header, and the bytes that follow it. */
bool agent_send(const struct link *link, struct question_header *header, const void *rest,
                size_t size);
/* False too once the agent has closed the connection. */
bool agent_receive(const struct link *link, void *bytes, size_t size);
/* A notice that has nothing but its kind, and is not waited for. True if the link is then open. */
bool agent_notify(struct link *link, enum question_kind kind);
