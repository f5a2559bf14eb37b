/* Stacks are read inside the job's memory limit, so the reader keeps to a part of what is left. */
#pragma once

#include "lib/util/base.h"

#include <sys/resource.h>

/* The bytes that a look may use. */
int64_t memory_budget(void);
/* Has allocations fail beyond so many more bytes. Returns the limit as it was. */
struct rlimit memory_budget_impose(int64_t bytes);
