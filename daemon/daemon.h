/* All that mpi-diagd knows, and its answers to callers. */
#pragma once

#include "daemon/contexts.h"
#include "daemon/draining.h"
#include "daemon/health.h"
#include "daemon/recorder.h"
#include "lib/messages/daemon_link.h"

struct daemon {
    const char *config_path, *sysfs_option;
    struct config config;
    time_t config_time; /* the file's, when it was read */
    struct event_base *events;
    json_object *topology;
    struct contexts contexts;
    struct health health;
    struct draining draining;
    struct recorder recorder;
};

json_object *daemon_answer(json_object *request, const struct ucred *caller, void *daemon);
json_object *daemon_status(struct daemon *daemon);
/* When the configuration was last changed; 0 if there is no file. */
time_t daemon_config_time(const struct daemon *daemon);
