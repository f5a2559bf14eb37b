/*
 * Tells the agent that this rank is about to die, with its registers and stack. It waits until the
 * agent has passed that on, so that the first failure is known before it can cause a second.
 */
#pragma once

void failures_report_abort(int code);
void failures_watch_signals(void);
