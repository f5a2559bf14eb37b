/* One pair's round: the leader sends, and the follower echoes. */
#pragma once

#include "lib/ping/endpoint.h"
#include "lib/ping/survey.h"

/* `wait_ms` bounds each single wait. */
struct survey_pair measure_as_leader(struct endpoint *endpoint, int round, int wait_ms);
void measure_as_follower(struct endpoint *endpoint, int round, int wait_ms);
