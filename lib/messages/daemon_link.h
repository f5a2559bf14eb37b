/* A connection to this node's mpi-diagd. */
#pragma once

#include "lib/messages/message.h"
#include "lib/report/finding.h"

enum { REPLY_LIMIT = 4 << 20, DAEMON_WAIT_MS = 400 };

/*
 * Releases the request, and returns the daemon's reply. Otherwise NULL, and `findings`, if given,
 * is told why and with what effect.
 */
json_object *daemon_call(json_object *request, struct findings *findings, const char *effect);
/* Releases the message, and waits for nothing. False if it could not be left for the daemon. */
bool daemon_tell(json_object *message);
