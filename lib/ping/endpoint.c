#include "lib/ping/endpoint.h"

#include "lib/util/deadline.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ADDRESS_LIMIT = 256 };

struct endpoint {
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    struct fid_cq *completions;
    struct fid_ep *port;
    struct fid_mr *region;
    fi_addr_t peer;
    char buffers[2][MESSAGE_LIMIT];
};

struct operation {
    struct fi_context2 context;
    bool ended, succeeded;
    size_t size;
};

static struct fi_info *offers(const char *provider)
{
    struct fi_info *hints = must(fi_allocinfo());
    struct fi_info *found = NULL;
    hints->ep_attr->type = FI_EP_RDM;
    hints->caps = FI_TAGGED | FI_REMOTE_COMM;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->domain_attr->mr_mode =
        FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    hints->fabric_attr->prov_name = text_copy(provider);
    int status = fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, hints, &found);
    fi_freeinfo(hints);
    return status == 0 ? found : NULL;
}

struct strings endpoint_providers(void)
{
    struct strings names = {0};
    struct fi_info *all = offers(NULL);
    for (const struct fi_info *info = all; info; info = info->next)
        strings_add_once(&names, info->fabric_attr->prov_name);
    fi_freeinfo(all);
    return names;
}

/* TCP is offered on every interface, local bridges too; the one that faces srun is the cluster's.
 */
static struct fi_info *choose(struct fi_info *all)
{
    const char *srun = getenv("SLURM_LAUNCH_NODE_IPADDR");
    const char *provider = all->fabric_attr->prov_name;
    struct sockaddr_in route = {.sin_family = AF_INET, .sin_port = htons(9)};
    AUTO_CLOSE int finder = socket(AF_INET, SOCK_DGRAM, 0);
    if (!srun || text_starts(srun, "127.") || inet_pton(AF_INET, srun, &route.sin_addr) != 1 ||
        connect(finder, (struct sockaddr *)&route, sizeof route) < 0 ||
        getsockname(finder, (struct sockaddr *)&route, &(socklen_t){sizeof route}) < 0)
        return all;
    for (struct fi_info *info = all; info; info = info->next)
        if (text_equal(info->fabric_attr->prov_name, provider) &&
            info->addr_format == FI_SOCKADDR_IN && info->src_addr &&
            ((struct sockaddr_in *)info->src_addr)->sin_addr.s_addr == route.sin_addr.s_addr)
            return info;
    return all;
}

static int register_buffers(struct endpoint *own)
{
    int mode = own->info->domain_attr->mr_mode;
    if (!(mode & FI_MR_LOCAL))
        return 0;
    int status = fi_mr_reg(own->domain, own->buffers, sizeof own->buffers, FI_SEND | FI_RECV, 0, 0,
                           0, &own->region, NULL);
    if (status == 0 && (mode & FI_MR_ENDPOINT))
        status = fi_mr_bind(own->region, &own->port->fid, 0);
    return status == 0 && (mode & FI_MR_ENDPOINT) ? fi_mr_enable(own->region) : status;
}

static int build(struct endpoint *own)
{
    int status = fi_fabric(own->info->fabric_attr, &own->fabric, NULL);
    if (status == 0)
        status = fi_domain(own->fabric, own->info, &own->domain, NULL);
    if (status == 0)
        status = fi_av_open(own->domain, &(struct fi_av_attr){.type = FI_AV_TABLE}, &own->addresses,
                            NULL);
    if (status == 0)
        status = fi_cq_open(own->domain, &(struct fi_cq_attr){.format = FI_CQ_FORMAT_TAGGED},
                            &own->completions, NULL);
    if (status == 0)
        status = fi_endpoint(own->domain, own->info, &own->port, NULL);
    if (status == 0)
        status = fi_ep_bind(own->port, &own->addresses->fid, 0);
    if (status == 0)
        status = fi_ep_bind(own->port, &own->completions->fid, FI_SEND | FI_RECV);
    if (status == 0)
        status = fi_enable(own->port);
    return status == 0 ? register_buffers(own) : status;
}

/* In hexadecimal. */
static char *address_of(const struct endpoint *endpoint)
{
    unsigned char bytes[ADDRESS_LIMIT];
    size_t size = sizeof bytes;
    char *text = NULL;
    if (fi_getname(&endpoint->port->fid, bytes, &size) != 0)
        return NULL;
    for (size_t i = 0; i < size; i++)
        text_append(&text, "%02x", bytes[i]);
    return text;
}

static struct offer offer_of(const struct fi_info *info)
{
    const char *provider = info->fabric_attr->prov_name;
    const char *domain = info->domain_attr->name;
    const char *device = info->nic && info->nic->device_attr ? info->nic->device_attr->name : NULL;
    AUTO_FREE char *core = text_format("%.*s", (int)strcspn(provider, ";"), provider);
    /* psm3 runs on sockets too, and then names an interface. opx may name one regardless. */
    bool is_tcp = list_has("tcp,net,sockets,udp", core) ||
                  (text_equal(core, "psm3") && domain && if_nametoindex(domain));
    return (struct offer){provider, domain, text_empty(device) ? NULL : device, is_tcp};
}

/* Never closed: closing can wait for a dead peer, and the process ends with the survey. */
static void open_on(struct fi_info *info, struct host *host, struct endpoints *endpoints)
{
    struct offer offer = offer_of(info);
    struct endpoint *own = allocate(sizeof *own);
    struct adapter *adapter = APPEND(&host->adapters);
    *adapter = (struct adapter){.name = text_copy(offer_name(&offer)), .is_tcp = offer.is_tcp};
    own->info = info;
    int status = build(own);
    adapter->address = status ? NULL : address_of(own);
    if (adapter->address)
        adapter->provider = text_copy(offer.provider);
    else
        adapter->problem = text_format("no endpoint of %s can be opened: %s", offer.provider,
                                       fi_strerror(status ? -status : FI_EADDRNOTAVAIL));
    APPEND(endpoints)->endpoint = adapter->address ? own : NULL;
}

struct endpoints endpoints_open(struct host *host, const char *provider, const char *names)
{
    struct endpoints endpoints = {0};
    struct {
        struct offer *items;
        size_t count;
    } seen = {0};
    struct fi_info *all = offers(provider);
    for (struct fi_info *info = all; info; info = info->next) {
        struct offer offer = offer_of(info);
        *APPEND(&seen) = offer;
        if (offer_is_chosen(seen.items, seen.count - 1, names))
            open_on(info, host, &endpoints);
    }
    free(seen.items);
    if (all && !names && !endpoints.count)
        open_on(choose(all), host, &endpoints);
    if (endpoints.count)
        return endpoints;
    APPEND(&endpoints)->endpoint = NULL;
    *APPEND(&host->adapters) = (struct adapter){
        .problem = all ? text_format("libfabric offers no adapter named %s", names)
                       : text_format("libfabric has no usable provider%s%s",
                                     provider ? " named " : "", provider ? provider : "")};
    return endpoints;
}

bool endpoint_choose_peer(struct endpoint *endpoint, const char *address)
{
    unsigned char bytes[ADDRESS_LIMIT] = {0};
    for (size_t i = 0; i < sizeof bytes && strlen(address) >= 2 * i + 2; i++)
        bytes[i] =
            (unsigned char)strtoul((char[]){address[2 * i], address[2 * i + 1], 0}, NULL, 16);
    return fi_av_insert(endpoint->addresses, bytes, 1, &endpoint->peer, 0, NULL) == 1;
}

void endpoint_progress(struct endpoint *endpoint)
{
    struct fi_cq_tagged_entry entry = {0};
    struct fi_cq_err_entry failure = {0};
    ssize_t got = fi_cq_read(endpoint->completions, &entry, 1);
    if (got == -FI_EAVAIL && fi_cq_readerr(endpoint->completions, &failure, 0) == 1)
        entry.op_context = failure.op_context;
    struct operation *operation = entry.op_context;
    if (operation) {
        operation->ended = true;
        operation->succeeded = got == 1;
        operation->size = entry.len;
    } else {
        sched_yield();
    }
}

static bool transfer(struct endpoint *own, bool sending, uint64_t tag, size_t *size,
                     int64_t deadline)
{
    struct operation *operation = allocate(sizeof *operation);
    void *key = own->region ? fi_mr_desc(own->region) : NULL;
    ssize_t status = -FI_EAGAIN;
    /* A peer that cannot be reached shows as an endless "try again". */
    for (; status == -FI_EAGAIN && !deadline_passed(deadline); endpoint_progress(own))
        status = sending
                     ? fi_tsend(own->port, own->buffers[0], *size, key, own->peer, tag, operation)
                     : fi_trecv(own->port, own->buffers[1], MESSAGE_LIMIT, key, FI_ADDR_UNSPEC, tag,
                                0, operation);
    while (status == 0 && !operation->ended && !deadline_passed(deadline))
        endpoint_progress(own);
    bool succeeded = operation->succeeded;
    *size = operation->size;
    /* One that has not ended still belongs to the provider. */
    if (status != 0 || operation->ended)
        free(operation);
    return succeeded;
}

bool endpoint_send(struct endpoint *endpoint, uint64_t tag, size_t size, int64_t deadline)
{
    return transfer(endpoint, true, tag, &size, deadline);
}

bool endpoint_receive(struct endpoint *endpoint, uint64_t tag, size_t *size, int64_t deadline)
{
    return transfer(endpoint, false, tag, size, deadline);
}
