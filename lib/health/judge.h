/* From a sample and the history to findings. Pure, but for bringing the history up to date. */
#pragma once

#include "lib/policy/config.h"
#include "lib/report/finding.h"

/* The values are exit codes. */
enum verdict { VERDICT_HEALTHY, VERDICT_WARNING, VERDICT_FAULT, VERDICT_UNKNOWN };

struct judgement {
    const struct config *config;
    json_object *history;
    int64_t now; /* seconds since 1970 */
    struct findings *findings;
};

/* Marks each port of the sample, which may be NULL, with its "link": up, down or unknown. */
void health_judge(const struct judgement *judgement, json_object *sample);
/* Speed, PCIe and counters of one port. */
void judge_quality(const struct judgement *judgement, const char *name, json_object *port, bool up);

enum verdict verdict_of(const struct findings *findings);
const char *verdict_name(enum verdict verdict);
/* In Gb/s; 0 if it is unknown. */
double port_rate(json_object *port);
/* -1 for one that is absent or no number. */
int64_t port_counter(json_object *port, const char *path);
/* A list may name a port, as mlx5_0:1, or all of a device's, as mlx5_0. */
bool port_is_listed(const char *list, const char *port_name);
