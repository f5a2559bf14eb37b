/* Sending and receiving on a stream socket, by a deadline and without SIGPIPE. */
#pragma once

#include "lib/util/base.h"

bool socket_send(int peer, const void *bytes, size_t size, int64_t deadline);
/* As many as have arrived, once some have. 0, with errno set, if none will. */
size_t socket_receive(int peer, void *bytes, size_t most, int64_t deadline);
