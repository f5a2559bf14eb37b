#include "lib/health/drain_cause.h"

#include "lib/report/ids.h"

#define STAYS_OUT "keeps coming back, so it stays out"

enum { FAULT_LIMIT = 200 };

static const struct {
    const char *id, *start;
} causes[] = {
    {ID_LINK_DOWN, DRAIN_PREFIX " link down; "},
    {ID_LINK_FLAPPING, DRAIN_PREFIX " link flaps; "},
    {ID_LINK_ERRORS, DRAIN_PREFIX " bit errors; "},
    {ID_LINK_DEGRADED, DRAIN_PREFIX " link slow; "},
    {ID_PCIE_DEGRADED, DRAIN_PREFIX " PCIe slow; "},
};

char *drain_reason(const char *id, const char *fault, bool stays_out)
{
    const char *start = causes[0].start;
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (text_equal(id, causes[i].id))
            start = causes[i].start;
    return text_format("%s%s%.*s", start, stays_out ? STAYS_OUT "; " : "", FAULT_LIMIT, fault);
}
