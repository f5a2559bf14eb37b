/* Samples the fabric in the background, so that callers get the last result at once. */
#pragma once

#include "daemon/background_child.h"
#include "lib/policy/config.h"
#include "lib/report/finding.h"

struct health {
    const struct config *config;
    struct background_child sampler;
    struct event *timer;
    json_object *history, *sample;
    struct findings findings;
    char *confirmed;     /* a fault that has lasted over two samples, or NULL */
    bool confirming;     /* a new fault awaits its second sample */
    int64_t sampled;     /* when the last sample began; 0 before the first */
    int64_t started;     /* the same, of the one under way */
    int64_t fault_since; /* the same, of the first sample that showed the present fault */
    bool saving_fails;
};

void health_open(struct health *health, struct event_base *events, const struct config *config);
void health_close(struct health *health);
/* Takes a sample now, unless one is under way. */
void health_refresh(struct health *health);

/* Adds "findings", and "health" with the verdict, its age, the ports and the events. */
void put_health(json_object *reply, const struct health *health);
/* Adds what a step that starts here should be told. */
void put_health_for_step(json_object *reply, const struct health *health);
/* Adds "drain" with a reason, if the site drains and a fault is confirmed and recent. */
void put_drain_order(json_object *reply, const struct health *health);
