/* Shows one process another /etc/hostid. The node's own is never written: ZFS depends on it. */
#pragma once

#include <stdint.h>

/* In a task that is still root. Returns 0, or an errno; /etc is then as it was. */
int hostid_mount(uint32_t id);
