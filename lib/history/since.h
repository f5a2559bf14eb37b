/* The start of the period that a question is about. */
#pragma once

#include "lib/util/base.h"

/* Takes `all`, an age such as 12h, 7d or 4w, or a local time such as 2026-03-01[T08:00]. */
bool since_parse(const char *text, int64_t now, int64_t *since);
