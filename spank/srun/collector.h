/* A thread in srun that listens for the nodes' messages, and hands them to the running step. */
#pragma once

#include "lib/messages/launch_settings.h"
#include "spank/srun/running_step.h"

/* Fills in the port and the secret. Without a port to listen on, nodes print their own findings. */
struct collector *collector_listen(struct launch_settings *settings, struct running_step *step);
void collector_start(struct collector *collector);
/* Stops the thread, and frees all. */
void collector_finish(struct collector *collector);
