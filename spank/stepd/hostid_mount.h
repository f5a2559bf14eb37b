/* Shows one process another /etc/hostid. The node's own is never written: ZFS depends on it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool hostid_file_exists(void);
/* As root, in the task. Returns NULL, or what failed; /etc is then as it was. */
char *hostid_mount(uint32_t id);
