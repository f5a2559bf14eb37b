/* A judged sample in its public form. */
#pragma once

#include "lib/util/fields.h"

/* Adds "ports": a list of {name, kind, link, rate, counters}. */
void put_ports(json_object *report, json_object *sample);
