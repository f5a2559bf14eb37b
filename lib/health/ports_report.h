/* A judged sample in its public form. */
#pragma once

#include "lib/util/fields.h"

/* A list of {name, kind, link, rate, counters}. */
json_object *ports_report(json_object *sample);
