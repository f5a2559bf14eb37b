/*
 * Tells the agent that this rank is about to die, with its registers and stack. It waits until the
 * agent has passed that on, so that the first failure is known before it can cause a second.
 */
#pragma once

#include "lib/messages/flat_layout.h"

/* For an end that is no crash. Only the first is reported. */
void failures_report_end(enum question_kind kind, int code);
void failures_watch_signals(void);
