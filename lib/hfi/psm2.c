#include "lib/hfi/psm2.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* PSM2 reads the digits that a value starts with, and ignores one that starts with none. */
static bool read_number(const struct text_map *environment, const char *name, int *number)
{
    const char *value = text_map_get(environment, name);
    char *end = (char *)value;
    long parsed = value ? strtol(value, &end, 0) : 0;
    if (end == value)
        return false;
    *number = (int)(parsed < 0 ? -1 : parsed > COUNT_LIMIT ? COUNT_LIMIT : parsed);
    return true;
}

static bool read_switch(const struct text_map *environment, const char *name, bool otherwise)
{
    const char *value = text_map_get(environment, name);
    int number = 0;
    if (text_empty(value))
        return otherwise;
    if (strchr("YT", toupper((unsigned char)*value)) || strcasecmp(value, "on") == 0)
        return true;
    if (strchr("NF", toupper((unsigned char)*value)) || strcasecmp(value, "off") == 0)
        return false;
    return read_number(environment, name, &number) ? number != 0 : otherwise;
}

struct psm2_settings psm2_settings_read(const struct text_map *environment)
{
    const char *devices = text_map_get(environment, "PSM2_DEVICES");
    struct psm2_settings settings = {.uses_hfi = text_empty(devices) || strcasestr(devices, "hfi"),
                                     .pinned_unit = -1};
    int number = 0;
    if (read_switch(environment, "PSM2_MULTI_EP", false))
        settings.unshared_by = "PSM2_MULTI_EP";
    if (!read_switch(environment, "PSM2_SHAREDCONTEXTS", true))
        settings.unshared_by = "PSM2_SHAREDCONTEXTS";
    if (read_number(environment, "PSM2_MAX_CONTEXTS_PER_JOB", &number) ||
        read_number(environment, "PSM2_SHAREDCONTEXTS_MAX", &number))
        settings.most_contexts = larger(number, 1);
    if (read_number(environment, "PSM2_RANKS_PER_CONTEXT", &number))
        settings.ranks_per_context = smaller(larger(number, 1), PSM2_GROUP_LIMIT);
    settings.multirail = read_number(environment, "PSM2_MULTIRAIL", &number) && number > 0;
    if (!settings.multirail)
        read_number(environment, "HFI_UNIT", &settings.pinned_unit);
    return settings;
}

struct psm2_outcome psm2_predict(const struct psm2_settings *settings, int unit_contexts, int ranks,
                                 int endpoints, bool knows_ranks)
{
    if (!settings->uses_hfi)
        return (struct psm2_outcome){0};
    if (settings->unshared_by || !knows_ranks || endpoints > 1)
        return (struct psm2_outcome){.contexts = ranks * endpoints, .largest_group = 1};
    int allowed = unit_contexts;
    if (settings->most_contexts)
        allowed = smaller(settings->most_contexts, unit_contexts);
    if (settings->ranks_per_context) {
        int needed = divide_up(ranks, settings->ranks_per_context);
        if (needed > allowed)
            return (struct psm2_outcome){.contexts = needed, .fatal = true};
        allowed = needed;
    }
    int group = divide_up(ranks, larger(allowed, 1));
    return (struct psm2_outcome){smaller(ranks, allowed), group, group > PSM2_GROUP_LIMIT};
}
