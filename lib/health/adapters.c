#include "lib/health/adapters.h"

#include "lib/health/sample.h"

enum { PORTS_WAIT_MS = 200 };

struct hfi_units adapters_read(const struct config *config)
{
    struct hfi_units units = hfi_units_read(config->sysfs, NULL);
    if (!hfi_units_present(&units))
        return units;
    AUTO_JSON json_object *sample = sample_take(config, PORTS_WAIT_MS);
    return hfi_units_read(config->sysfs, sample);
}
