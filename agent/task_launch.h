/* Decides on the step's tasks before they start, from their command line and its files. */
#pragma once

#include "agent/launch.h"

struct launch task_launch_decide(struct agent *agent, const struct question *question);
void task_launch_report_missing_keys(struct agent *agent);
