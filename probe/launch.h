/* Asks the agent whether this rank may start MPI, and applies the answer. */
#pragma once

#include "probe/agent_link.h"

/* Exits if the launch is refused. False if there was no answer; the rank then goes on as it is. */
bool launch_ask(int thread_level, int cpus);
/* 0 if the node's own is to stay. */
uint32_t launch_ask_hostid(void);
