/* From a sample and the history to findings. Pure, but for bringing the history up to date. */
#pragma once

#include "lib/health/judgement.h"

/* The values are exit codes. */
enum health_verdict { HEALTH_HEALTHY, HEALTH_WARNING, HEALTH_FAULT, HEALTH_UNKNOWN };

/* Marks each port of the sample, which may be NULL, with its "link": up, down or unknown. */
void health_judge(const struct judgement *judgement, json_object *sample);

enum health_verdict health_verdict_of(const struct findings *findings);
const char *health_verdict_name(enum health_verdict verdict);
