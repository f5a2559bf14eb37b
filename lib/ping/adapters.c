#include "lib/ping/adapters.h"

#include "lib/report/ids.h"

#include <string.h>

static const size_t NO_RAIL = SIZE_MAX;

static const struct type ADAPTER_TYPE =
    RECORD(adapter, MEMBER(adapter, name), MEMBER(adapter, provider), MEMBER(adapter, address),
           MEMBER(adapter, problem), MEMBER(adapter, is_tcp));
static const struct type ADAPTERS_TYPE = LIST_OF(ADAPTER_TYPE);
const struct type HOST_TYPE = RECORD(host, MEMBER(host, name), MEMBER(host, hardware),
                                     MEMBER_OF(host, adapters, ADAPTERS_TYPE));

const char *offer_name(const struct offer *offer)
{
    return offer->device && !offer->is_tcp ? offer->device : offer->domain;
}

/* psm2 and psm3 also offer to choose among several adapters, joined by semicolons. */
static bool chooses_by_itself(const struct offer *offer)
{
    return text_starts(offer->domain, "autoselect") ||
           (offer->domain && strchr(offer->domain, ';'));
}

/* A provider that names no device may reach any of them. */
static bool is_fabric_adapter(const struct offer *offers, const struct offer *offer)
{
    const struct offer *first = offers;
    while (first < offer && first->is_tcp)
        first++;
    return !offer->is_tcp && !chooses_by_itself(offer) &&
           (offer->device || text_equal(offer->provider, first->provider));
}

static bool is_wanted(const struct offer *offers, const struct offer *offer, const char *names)
{
    return names ? list_has(names, offer_name(offer)) : is_fabric_adapter(offers, offer);
}

bool offer_is_chosen(const struct offer *offers, size_t index, const char *names)
{
    for (size_t i = 0; i < index; i++)
        if (text_equal(offer_name(&offers[i]), offer_name(&offers[index])) &&
            is_wanted(offers, &offers[i], names))
            return false;
    return is_wanted(offers, &offers[index], names);
}

const struct adapter *host_adapter(const struct host *host, size_t rail)
{
    EACH_IN (adapter, &host->adapters)
        if (adapter->rail == rail)
            return adapter;
    return NULL;
}

static void lay_rails(struct host *host, const struct host *fullest)
{
    EACH_IN (adapter, &host->adapters)
        adapter->rail = NO_RAIL;
    for (size_t rail = 0; rail < fullest->adapters.count; rail++)
        EACH_IN (adapter, &host->adapters)
            if (text_equal(adapter->name, fullest->adapters.items[rail].name))
                adapter->rail = rail;
    size_t unused = 0;
    EACH_IN (adapter, &host->adapters) {
        while (host_adapter(host, unused))
            unused++;
        if (adapter->rail == NO_RAIL)
            adapter->rail = unused;
    }
}

const struct host *hosts_lay_rails(struct hosts *hosts)
{
    const struct host *fullest = hosts->items;
    EACH_IN (host, hosts)
        if (host->adapters.count > fullest->adapters.count)
            fullest = host;
    EACH_IN (host, hosts)
        lay_rails(host, fullest);
    return fullest;
}

bool hosts_have_only_tcp(const struct hosts *hosts)
{
    bool has_tcp = false;
    EACH_IN (host, hosts)
        EACH_IN (adapter, &host->adapters) {
            if (adapter->address && !adapter->is_tcp)
                return false;
            has_tcp |= adapter->is_tcp;
        }
    return has_tcp;
}

static void warn_of(const struct host *host, struct finding *finding)
{
    finding_remedy(finding, "Run `mpi-diag health` there, and check FI_PROVIDER and that libfabric "
                            "was built for the adapter");
    strings_add(&finding->nodes, host->name);
}

void hosts_judge(const struct hosts *hosts, const struct host *fullest, bool chose_provider,
                 struct findings *findings)
{
    for (size_t rail = 0; fullest && rail < fullest->adapters.count; rail++) {
        size_t having = 0;
        EACH_IN (host, hosts)
            having += host_adapter(host, rail) != NULL;
        EACH_IN (host, hosts)
            if (2 * having >= hosts->count && !host_adapter(host, rail))
                warn_of(host, finding_add(findings, ID_OFI_PROVIDER, SEVERITY_WARNING,
                                          "libfabric does not offer %s here, as on other nodes",
                                          host_adapter(fullest, rail)->name));
    }
    if (chose_provider || !hosts_have_only_tcp(hosts))
        return;
    EACH_IN (host, hosts)
        if (host->hardware)
            warn_of(host, finding_add(findings, ID_OFI_PROVIDER, SEVERITY_WARNING,
                                      "only TCP was tested, as libfabric offers nothing for %s",
                                      host->hardware));
}
