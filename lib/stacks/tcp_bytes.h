/* How many bytes each TCP socket of this node has moved, as the kernel tells anyone. */
#pragma once

#include "lib/util/fields.h"

/* By inode number. NULL if the kernel does not tell. */
json_object *tcp_bytes_by_socket(void);
