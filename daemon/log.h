/* The daemon's log: lines on standard error, which systemd sends to the journal. */
#pragma once

#include "lib/util/base.h"

#include <syslog.h>

void log_line(int priority, const char *format, ...) PRINTF_LIKE(2);
