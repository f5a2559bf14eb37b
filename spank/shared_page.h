/* Memory shared by slurmstepd and its tasks, through which one task decides for them all. */
#pragma once

#include "lib/util/fields.h"

/* Before the tasks are forked. NULL if memory is short. */
struct handoff *handoff_create(void);
/* True for exactly one caller, which must then publish. */
bool handoff_lead(struct handoff *handoff);
void handoff_publish(struct handoff *handoff, json_object *decision, int readers);
/* NULL if the leading task died or took too long. */
json_object *handoff_await(struct handoff *handoff, int limit_ms);

bool handoff_refused(const struct handoff *handoff);
void handoff_note_daemon_failed(struct handoff *handoff);
bool handoff_daemon_failed(const struct handoff *handoff);
/* The step's task is a launcher's daemon, and no rank. */
void handoff_note_launches(struct handoff *handoff);
bool handoff_launches(const struct handoff *handoff);
/* The folder of the step's memory cgroup; empty if it has none. */
void handoff_note_cgroup(struct handoff *handoff, const char *folder);
const char *handoff_cgroup(const struct handoff *handoff);
