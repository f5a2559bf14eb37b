/* Samples the fabric in the background, so that callers get the last result at once. */
#pragma once

#include "daemon/background_child.h"
#include "lib/messages/to_daemon.h"
#include "lib/policy/config.h"
#include "lib/report/finding.h"

/* A fault is sampled this often whatever the interval, so that a fixed node is not drained. */
enum { RECHECK_MS = 10000 };

struct health {
    const struct config *config;
    struct background_child sampler;
    struct event *timer;
    json_object *history, *sample;
    struct findings findings;
    char *confirmed; /* a cause to drain that has lasted over two samples, or NULL */
    char *confirmed_id;
    bool confirming;     /* a new fault awaits its second sample */
    int64_t sampled;     /* when the last sample began; 0 before the first */
    int64_t started;     /* the same, of the one under way */
    int64_t fault_since; /* the same, of the first sample that showed the present fault */
    int64_t sound_since; /* the same, of the first of those without a flaw; 0 if the last had one */
    bool saving_fails, is_braked;
};

void health_open(struct health *health, struct event_base *events, const struct config *config);
void health_close(struct health *health);
/* Takes a sample now, unless one is under way. */
void health_refresh(struct health *health);

/* The findings, the verdict, its age, the ports and the events, but no order to drain. */
struct health_reply health_reply_of(const struct health *health);
/* Fills in what a step that starts here should be told. */
void health_tell_step(const struct health *health, struct step_reply *reply);
