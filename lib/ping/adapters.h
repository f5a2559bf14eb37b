/* Which of libfabric's offers are adapters of their own, and which go together across nodes. Pure.
 */
#pragma once

#include "lib/report/finding.h"
#include "lib/util/record.h"

/* One entry of fi_getinfo's list. */
struct offer {
    const char *provider, *domain;
    const char *device; /* NULL where the provider does not name it */
    bool is_tcp;        /* or anything else that goes through the kernel's sockets */
};

const char *offer_name(const struct offer *offer);
/* Whether it is the preferred offer for a fabric adapter or, given `names`, for one of those. */
bool offer_is_chosen(const struct offer *offers, size_t index, const char *names);

struct adapter {
    char *name, *provider, *address;
    char *problem; /* why it has no endpoint, or NULL */
    bool is_tcp;
    size_t rail; /* adapters of one rail ping each other */
};

struct host {
    char *name;
    char *hardware; /* a fabric adapter that sysfs shows, or NULL */
    struct {
        struct adapter *items;
        size_t count;
    } adapters;
};

struct hosts {
    struct host *items;
    size_t count;
};

extern const struct type HOST_TYPE;

/* Joins adapters by name, and the rest in order. Returns the host that has one on every rail. */
const struct host *hosts_lay_rails(struct hosts *hosts);
const struct adapter *host_adapter(const struct host *host, size_t rail);
bool hosts_have_only_tcp(const struct hosts *hosts);
/* Warns of hosts that lack a rail which most have, and of fabric hardware that went untested. */
void hosts_judge(const struct hosts *hosts, const struct host *fullest, bool chose_provider,
                 struct findings *findings);
