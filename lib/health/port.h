/* The figures of one port in a sample. */
#pragma once

#include "lib/util/fields.h"

/* 0 for one that is absent or no number. */
double port_figure(json_object *port, const char *key);
/* In Gb/s; 0 if it is unknown. */
double port_rate(json_object *port);
/* -1 for one that is absent or no number. */
int64_t port_counter(json_object *port, const char *path);
/* A list may name a port, as mlx5_0:1, or all of a device's, as mlx5_0. */
bool port_is_listed(const char *list, const char *port_name);
