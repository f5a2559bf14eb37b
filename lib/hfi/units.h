/* The node's Omni-Path adapters, as their driver counts them. These reads never block. */
#pragma once

#include "lib/util/record.h"

enum { UNITS_LIMIT = 8 };

struct hfi_unit {
    int total, free; /* contexts; `total` is 0 where there is no such unit */
    bool active;     /* as PSM2 judges it: link up, and a LID */
};

/* Indexed by unit number. */
struct hfi_units {
    struct hfi_unit unit[UNITS_LIMIT];
};

/* Reading a port's state can block, so that comes from a health sample, which may be NULL. */
struct hfi_units hfi_units_read(const char *sysfs, json_object *sample);
/* One bit for each unit that is present, or present and active. */
unsigned hfi_units_present(const struct hfi_units *units);
unsigned hfi_units_active(const struct hfi_units *units);

/* A list of the units that are present. */
extern const struct type HFI_UNITS_TYPE;
