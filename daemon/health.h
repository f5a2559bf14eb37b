/* Samples the fabric in the background, so that callers get the last result at once. */
#pragma once

#include "daemon/background_child.h"
#include "lib/messages/to_daemon.h"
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

/* The findings, the verdict, its age, the ports and the events, but no order to drain. */
struct health_reply health_reply_of(const struct health *health);
/* Fills in what a step that starts here should be told. */
void health_tell_step(const struct health *health, struct step_reply *reply);
struct drain_order health_drain_order(const struct health *health);
