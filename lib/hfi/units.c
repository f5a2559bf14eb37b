#include "lib/hfi/units.h"

#include "lib/util/files.h"

#include <stdlib.h>

enum { PORTS_LIMIT = 2, CONTEXTS_LIMIT = 4096 };

static int read_number(const char *directory, const char *name)
{
    AUTO_FREE char *value = file_value("%s/%s", directory, name);
    char *end = value;
    long number = value ? strtol(value, &end, 0) : -1;
    return end == value || number > COUNT_LIMIT ? -1 : (int)number;
}

static struct hfi_unit read_unit(const char *sysfs, int index, json_object *sample)
{
    AUTO_FREE char *device = text_format("%s/class/infiniband/hfi1_%d", sysfs, index);
    struct hfi_unit unit = {read_number(device, "nctxts"), read_number(device, "nfreectxts"),
                            false};
    if (unit.total <= 0 || unit.total > CONTEXTS_LIMIT)
        return (struct hfi_unit){0};
    for (int number = 1; number <= PORTS_LIMIT && !unit.active; number++) {
        AUTO_FREE char *port = text_format("%s/ports/%d", device, number);
        AUTO_FREE char *name = text_format("hfi1_%d:%d", index, number);
        const char *link = field_text(field(sample, name), "link");
        /* What cannot be read is not held against the unit's first port. */
        unit.active =
            text_equal(link, "up") || (number == 1 && (!link || text_equal(link, "unknown")));
        /* With a pool for each port, the device's figures are sums that no one port offers. */
        int pool = read_number(port, "num_ctxts");
        if (unit.active && pool > 0)
            unit = (struct hfi_unit){pool, read_number(port, "num_freectxts"), true};
    }
    unit.free = unit.free < 0 ? unit.total : smaller(unit.free, unit.total);
    return unit;
}

struct hfi_units hfi_units_read(const char *sysfs, json_object *sample)
{
    struct hfi_units units = {0};
    for (int number = 0; number < UNITS_LIMIT; number++)
        units.unit[number] = read_unit(sysfs, number, sample);
    return units;
}

unsigned hfi_units_present(const struct hfi_units *units)
{
    unsigned mask = 0;
    for (int number = 0; number < UNITS_LIMIT; number++)
        mask |= units->unit[number].total > 0 ? 1U << number : 0;
    return mask;
}

unsigned hfi_units_active(const struct hfi_units *units)
{
    unsigned mask = 0;
    for (int number = 0; number < UNITS_LIMIT; number++)
        mask |= units->unit[number].active ? 1U << number : 0;
    return mask;
}

static const struct type UNIT_TYPE =
    RECORD(hfi_unit, MEMBER(hfi_unit, total), MEMBER(hfi_unit, free), MEMBER(hfi_unit, active));

static json_object *write_units(const struct type *type, const void *value)
{
    const struct hfi_units *units = value;
    json_object *array = must(json_object_new_array());
    for (int number = 0; number < UNITS_LIMIT; number++) {
        if (units->unit[number].total == 0)
            continue;
        json_object *item = push_object(array);
        put_number(item, "unit", number);
        record_put(item, &UNIT_TYPE, &units->unit[number]);
    }
    return array;
}

static void read_units(const struct type *type, void *value, json_object *array)
{
    struct hfi_units *units = value;
    EACH_JSON (item, array)
        if (field_count(item, "unit") < UNITS_LIMIT)
            record_read(&UNIT_TYPE, &units->unit[field_count(item, "unit")], item);
}

const struct type HFI_UNITS_TYPE = {.write = write_units, .read = read_units};
