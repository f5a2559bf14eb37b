/* What libfabric's opx provider reads of its environment. It opens a context for each endpoint. */
#pragma once

#include "lib/util/text_map.h"

#define OPX_SHARING "FI_OPX_CONTEXT_SHARING"
#define OPX_GROUP "FI_OPX_ENDPOINTS_PER_HFI_CONTEXT"

struct opx_settings {
    bool shares, refuses_sharing; /* neither where the variable is unset */
    int group;                    /* endpoints on one context; 0 where unset, and 1 if invalid */
    int pinned_unit;              /* -1 where no single unit is named */
    bool stripes;                 /* an endpoint opens a context on each unit */
};

struct opx_settings opx_settings_read(const struct text_map *environment);
