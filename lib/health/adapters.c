#include "lib/health/adapters.h"

#include "lib/health/sample.h"
#include "lib/util/child.h"
#include "lib/util/deadline.h"

enum { PORTS_WAIT_MS = 200 };

struct hfi_units adapters_read(struct config *config)
{
    struct hfi_units units = hfi_units_read(config->sysfs, NULL);
    if (!hfi_units_present(&units))
        return units;
    AUTO_FREE char *output = NULL;
    child_run(&(struct child_work){.function = sample_write, .argument = config},
              deadline_in(PORTS_WAIT_MS), &output);
    AUTO_JSON json_object *sample = sample_parse(output);
    return hfi_units_read(config->sysfs, sample);
}
