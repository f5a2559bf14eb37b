#include "lib/hfi/opx.h"

#include <string.h>

enum { SMALLEST_GROUP = 2, LARGEST_GROUP = 8 };

static bool is_true(const char *value)
{
    static const char *const words[] = {"1", "true", "yes", "on"};
    for (size_t i = 0; value && i < COUNT_OF(words); i++)
        if (strcasecmp(value, words[i]) == 0)
            return true;
    return false;
}

struct opx_settings opx_settings_read(const struct text_map *environment)
{
    const char *sharing = text_map_get(environment, OPX_SHARING);
    const char *group = text_map_get(environment, OPX_GROUP);
    const char *unit = text_map_get(environment, "FI_OPX_HFI_SELECT");
    long long size = 0;
    if (group && !text_to_number(group, SMALLEST_GROUP, LARGEST_GROUP, &size))
        size = 1;
    return (struct opx_settings){
        .shares = is_true(sharing),
        .refuses_sharing = sharing && !is_true(sharing),
        .group = (int)size,
        .pinned_unit =
            text_to_count(text_starts(unit, "fixed:") ? strchr(unit, ':') + 1 : unit, -1),
        .stripes = is_true(text_map_get(environment, "FI_OPX_MULTI_HFI_STRIPING"))};
}
