/* From a sample and the history to findings. Pure, but for bringing the history up to date. */
#pragma once

#include "lib/health/judgement.h"

/* The values are exit codes. */
enum verdict { VERDICT_HEALTHY, VERDICT_WARNING, VERDICT_FAULT, VERDICT_UNKNOWN };

/* Marks each port of the sample, which may be NULL, with its "link": up, down or unknown. */
void health_judge(const struct judgement *judgement, json_object *sample);

enum verdict verdict_of(const struct findings *findings);
const char *verdict_name(enum verdict verdict);
